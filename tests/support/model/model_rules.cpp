#include "support/model/model_rules.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>

#include "base/raw_bytes.hpp"

namespace ecsd::model {
namespace {

void add_field_rules(Field field, std::uint32_t base, std::uint32_t id, FieldRules& rules) {
    field.offset += base;
    if (field.structure) {
        for (const Field& inner : field.structure->fields) {
            add_field_rules(inner, field.offset, id, rules);
        }
    } else if (!field.attributes.empty()) {
        rules.push_back(FieldRule::of(field, id));
    }
}

/// From each target to those that hold it with the policy `despawn`.
using Children = std::multimap<Entity, Entity>;

Children children_in(const World& world, const FieldRules& rules) {
    Children children;
    for (const FieldRule& rule : rules) {
        for (auto at = world.entities.begin();
             rule.policy == "despawn" && at != world.entities.end(); ++at) {
            for (const Entity parent : rule.handles_in(at->second)) {
                children.emplace(parent, at->first);
            }
        }
    }
    return children;
}

std::set<Entity> family_of(Handles pending, const Children& children) {
    std::set<Entity> family;
    while (!pending.empty()) {
        const Entity entity = pending.back();
        pending.pop_back();
        if (family.insert(entity).second) {
            for (auto [at, end] = children.equal_range(entity); at != end; ++at) {
                pending.push_back(at->second);
            }
        }
    }
    return family;
}

/// What would still be pointed at by `refuse` if these were gone.
std::set<Entity> held_without(const World& world, const FieldRules& rules,
                              const std::set<Entity>& gone) {
    std::set<Entity> held;
    const auto is_gone = [&](Entity entity) { return gone.contains(entity); };
    for (const FieldRule& rule : rules) {
        for (auto at = world.entities.begin();
             rule.policy == "refuse" && at != world.entities.end(); ++at) {
            const auto takes_component = [&](const FieldRule& other) {
                return other.component == rule.component && other.policy == "remove" &&
                       std::ranges::any_of(other.handles_in(at->second), is_gone);
            };
            const Handles targets = rule.handles_in(at->second);
            if (!targets.empty() && !is_gone(at->first) &&
                std::ranges::none_of(rules, takes_component)) {
                held.insert(targets.begin(), targets.end());
            }
        }
    }
    return held;
}

}  // namespace

FieldRule FieldRule::of(const Field& field, std::uint32_t component, ComponentKind kind) {
    FieldRule rule{component, kind, field};
    for (const auto& [name, text] : field.attributes) {
        if (name == "ecsd_relation") {
            rule.policy = text;
        } else if (name == "ecsd_min" || name == "ecsd_max") {
            (name == "ecsd_min" ? rule.min : rule.max) = std::strtold(text.c_str(), nullptr);
            rule.is_bounded = true;
        }
        rule.is_unique |= name == "ecsd_unique";
    }
    return rule;
}

Bytes FieldRule::bytes_in(const Row& row) const {
    const auto found = row.values.find(component);
    if (found == row.values.end()) {
        return {};
    }
    const auto first = found->second.begin() + field.offset;
    return {first, kind == ComponentKind::value ? first + field.size() : found->second.end()};
}

Handles FieldRule::handles_in(const Row& row) const {
    Handles handles;
    const Bytes bytes = policy.empty() ? Bytes{} : bytes_in(row);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Entity)) {
        handles.push_back(load<Entity>(&bytes[at]));
    }
    return handles;
}

Row FieldRule::unlinked(Row row, const std::set<Entity>& lost) const {
    Bytes kept;
    for (const Entity handle : handles_in(row)) {
        if (!lost.contains(handle) || kind == ComponentKind::value || policy == "clear") {
            const Bytes bytes = bytes_of(lost.contains(handle) ? Entity{} : handle);
            kept.insert(kept.end(), bytes.begin(), bytes.end());
        }
    }
    Bytes& stored = row.values.at(component);
    if (kind == ComponentKind::value) {
        std::ranges::copy(kept, stored.begin() + field.offset);
    } else {
        stored = kept;
    }
    return row;
}

FieldRules rules_in(const Component& component, std::uint32_t id) {
    FieldRules rules;
    if (component.layout) {
        add_field_rules({.structure = component.layout}, 0, id, rules);
    } else if (!component.element.attributes.empty()) {
        rules.push_back(FieldRule::of(component.element, id, component.kind));
    }
    return rules;
}

FieldRules rules_in(const World& world) {
    FieldRules rules;
    for (std::uint32_t id = 0; id < world.components.size(); ++id) {
        std::ranges::move(rules_in(world.components[id], id), std::back_inserter(rules));
    }
    return rules;
}

bool is_within_bounds(const Row& row, const FieldRules& rules) {
    for (const FieldRule& rule : rules) {
        const Bytes bytes = rule.is_bounded ? rule.bytes_in(row) : Bytes{};
        for (std::size_t at = 0; at < bytes.size(); at += rule.field.element_size()) {
            if (!rule.allows(Scalar::load(rule.field.type, &bytes[at]).number())) {
                return false;
            }
        }
    }
    return true;
}

bool has_duplicate_key(const World& world, const FieldRules& rules) {
    for (const FieldRule& rule : rules) {
        std::set<std::string> keys;
        for (auto at = world.entities.begin(); rule.is_unique && at != world.entities.end(); ++at) {
            const Bytes key = rule.bytes_in(at->second);
            const bool is_exempt =
                key.empty() || (rule.field.type == FieldType::handle && !load<Entity>(key.data()));
            if (!is_exempt && !keys.emplace(key.begin(), key.end()).second) {
                return true;
            }
        }
    }
    return false;
}

std::set<Entity> stale_targets(const World& world, const FieldRule& relation) {
    std::set<Entity> stale;
    for (auto at = world.entities.begin(); !relation.policy.empty() && at != world.entities.end();
         ++at) {
        for (const Entity target : relation.handles_in(at->second)) {
            if (target && !world.entities.contains(target)) {
                stale.insert(target);
            }
        }
    }
    return stale;
}

bool keeps_its_rules(const World& world) {
    const auto rules = rules_in(world);
    const auto is_bounded = [&](const auto& each) { return is_within_bounds(each.second, rules); };
    const auto is_alive = [&](const FieldRule& rule) { return stale_targets(world, rule).empty(); };
    return std::ranges::all_of(world.entities, is_bounded) &&
           std::ranges::all_of(rules, is_alive) && !has_duplicate_key(world, rules);
}

std::set<Entity> with_dependents(const World& world, const Handles& roots) {
    return family_of(roots, children_in(world, rules_in(world)));
}

Handles free_to_expire(const World& world) {
    Handles due;
    for (const auto& [entity, row] : world.entities) {
        if (row.deadline != 0 && row.deadline <= world.now_us.value()) {
            due.push_back(entity);
        }
    }
    if (due.empty()) {
        return due;
    }
    const auto rules = rules_in(world);
    const auto children = children_in(world, rules);
    for (bool has_shrunk = true; has_shrunk;) {
        const auto held = held_without(world, rules, family_of(due, children));
        const auto has_to_stay = [&](Entity root) {
            return std::ranges::any_of(family_of({root}, children),
                                       [&](Entity entity) { return held.contains(entity); });
        };
        has_shrunk = std::erase_if(due, has_to_stay) > 0;
    }
    return due;
}

}  // namespace ecsd::model
