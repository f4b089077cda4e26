#include "cli/output/entity_tree.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"
#include "types/rules.hpp"

namespace ecsd::cli {
namespace {

/// Deeper lines are indented no further, and say where they belong.
constexpr std::uint32_t most_indents = 16;

/// Entities are numbered in the order of their listing.
struct TreeNode {
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    Entity entity;
    std::string_view name;
    std::vector<const Component*> components{};
    /// The relation by which it points at its parent.
    const Rule* relation = nullptr;
    std::uint32_t parent = none;
    std::uint32_t depth = 0;
    std::uint32_t first_child = none;
    std::uint32_t next_sibling = none;
};

class EntityTree {
public:
    /// False if it points at no earlier entity, and is not the first.
    bool add(const ListedEntity& listed) {
        TreeNode node{listed.entity, listed.name};
        for (const ComponentValue& value : listed.values) {
            node.components.push_back(value.component);
            for (const Rule& rule : relations_of(*value.component)) {
                find_parent(node, rule, value.bytes);
            }
        }
        if (node.relation != nullptr) {
            node.depth = nodes_[node.parent].depth + 1;
        } else if (!nodes_.empty()) {
            return false;
        }
        numbers_[node.entity] = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back(std::move(node));
        return true;
    }

    void link_children() {
        for (auto number = static_cast<std::uint32_t>(nodes_.size()); number-- > 1;) {
            TreeNode& node = nodes_[number];
            node.next_sibling = std::exchange(nodes_[node.parent].first_child, number);
        }
    }

    void print(Output& output) const {
        // For each level above a line: whether more of its entities are to come.
        std::vector<bool> goes_on(most_indents);
        for (std::uint32_t at = 0; at < nodes_.size() && output.is_open(); at = after(at)) {
            const TreeNode& node = nodes_[at];
            if (node.depth > 0 && node.depth <= most_indents) {
                goes_on[node.depth - 1] = node.next_sibling != TreeNode::none;
            }
            output.line(output.wants_json() ? json_of(node) : text_of(node, goes_on));
        }
    }

private:
    /// Those with the policy `despawn`.
    const std::vector<Rule>& relations_of(const Component& component) {
        const auto [known, added] = relations_.try_emplace(&component);
        if (const auto rules = added ? rules_of(component) : Rules{}) {
            for (const Rule& rule : rules->fields) {
                if (rule.policy == Policy::despawn) {
                    known->second.push_back(rule);
                }
            }
        }
        return known->second;
    }

    /// The server lists them level by level, so the earliest target is the one that a despawn would
    /// give as the cause.
    void find_parent(TreeNode& node, const Rule& rule, std::span<const std::byte> value) const {
        const auto handles = rule.kind == ComponentKind::value
                                 ? value.subspan(rule.field.offset, sizeof(Entity))
                                 : value;
        for (std::size_t at = 0; at + sizeof(Entity) <= handles.size(); at += sizeof(Entity)) {
            const auto* target = numbers_.find(load<Entity>(&handles[at]));
            if (target != nullptr && *target < node.parent) {
                node.parent = *target;
                node.relation = &rule;
            }
        }
    }

    /// Depth first.
    std::uint32_t after(std::uint32_t at) const {
        if (nodes_[at].first_child != TreeNode::none) {
            return nodes_[at].first_child;
        }
        while (at != 0 && nodes_[at].next_sibling == TreeNode::none) {
            at = nodes_[at].parent;
        }
        return nodes_[at].next_sibling;
    }

    std::string json_of(const TreeNode& node) const {
        JsonObject line;
        line.text("entity", to_string(node.entity));
        line.text_if_any("name", node.name);
        line.number("depth", node.depth);
        if (node.relation != nullptr) {
            line.text("parent", to_string(nodes_[node.parent].entity))
                .text("relation", node.relation->path);
        }
        const auto name_json = [](const Component* one) { return json_string(one->name); };
        return line.array("has", node.components, name_json).finish();
    }

    std::string text_of(const TreeNode& node, const std::vector<bool>& goes_on) const {
        std::string line;
        for (std::uint32_t level = 0; level < std::min(node.depth, most_indents); ++level) {
            if (level + 1 == node.depth) {
                line += goes_on[level] ? "├─ " : "└─ ";
            } else {
                line += goes_on[level] ? "│  " : "   ";
            }
        }
        if (node.depth > most_indents) {
            line += fmt::format("(depth {}, under {}) ", node.depth,
                                to_string(nodes_[node.parent].entity));
        }
        line += to_string(node.entity);
        line += node.name.empty() ? "" : ' ' + in_quotes(node.name);
        for (std::size_t i = 0; i < node.components.size(); ++i) {
            line += (i == 0 ? "  " : " ") + brief_name(*node.components[i]);
        }
        return line;
    }

    std::vector<TreeNode> nodes_;
    FlatHashMap<Entity, std::uint32_t> numbers_;
    std::map<const Component*, std::vector<Rule>> relations_;
};

}  // namespace

Result<void> print_tree(const EntityListing& listing, Output& output) {
    EntityTree tree;
    bool is_whole = true;
    listing.for_each([&](const ListedEntity& listed) { return is_whole = tree.add(listed); });
    if (!is_whole) {
        return failure(ErrorCode::malformed, "the server sent a dependent that depends on nothing");
    }
    tree.link_children();
    tree.print(output);
    return {};
}

}  // namespace ecsd::cli
