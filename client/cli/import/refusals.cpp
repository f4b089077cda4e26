#include "cli/import/refusals.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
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
#include "cli/import/keys.hpp"
#include "cli/import/references.hpp"
#include "cli/terminal/wording.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"
#include "types/rules.hpp"
#include "values/template_values.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t lookups_per_request = 16'384;

/// One number, handle, text or name of an entity of the file.
struct FileItem {
    std::uint32_t entity;
    std::span<const std::byte> bytes;
};

using FileItems = std::span<const FileItem>;

/// An entity of the file, and what is wrong with it.
struct Breach {
    std::uint32_t entity;
    std::string message;
};

/// In the order of the file.
std::vector<FileItem> items_of(const Writes& writes, const ImportPlan& plan,
                               const Component& component, const Rule& rule) {
    std::vector<FileItem> items;
    for (std::uint32_t entity = 0; entity < plan.entities.size(); ++entity) {
        const auto value = writes.value(entity, component);
        auto part = value ? ruled_part(rule, *value) : ValueBytes{};
        const std::size_t size =
            rule.kind == ComponentKind::text ? part.size() : rule.field.element_size();
        for (; !part.empty(); part = part.subspan(size)) {
            const bool is_null = rule.field.type == FieldType::handle && !load<Entity>(part.data());
            if (!is_null) {
                items.push_back({entity, part.first(size)});
            }
        }
    }
    return items;
}

std::optional<Breach> first_out_of_bounds(const Rule& rule, FileItems items) {
    for (const auto& [entity, bytes] : items) {
        if (const auto number = load_exact(rule.field.type, bytes.data()); !rule.allows(number)) {
            const bool is_low = rule.min && (!rule.max || number < *rule.min);
            const char* bound = is_low ? min_attribute : max_attribute;
            return Breach{entity, fmt::format("{} is {}, and must be at {} {} ({})", rule.path,
                                              scalar_text(rule.field, bytes.data()),
                                              is_low ? "least" : "most",
                                              rule.field.attributes.at(bound), bound)};
        }
    }
    return std::nullopt;
}

std::string key_phrase(const Rule& rule, std::span<const std::byte> key) {
    if (rule.kind == ComponentKind::text) {
        return fmt::format("{} {}", rule.path, in_quotes(as_text(key)));
    }
    if (rule.field.type != FieldType::handle) {
        return fmt::format("{} {}", rule.path, scalar_text(rule.field, key.data()));
    }
    return "the entity in " + rule.path;
}

std::optional<Breach> first_repeated(const Rule& rule, FileItems items, const ImportPlan& plan) {
    FlatHashMap<std::string_view, std::uint32_t> owners;
    for (const auto& [entity, key] : items) {
        if (const auto [owner, added] = owners.try_emplace(as_text(key), entity); !added) {
            return Breach{entity, fmt::format("{} is a key, and is already used on {}",
                                              key_phrase(rule, key), plan.place_of(*owner))};
        }
    }
    return std::nullopt;
}

/// A pending handle stands for an entity of the file, so the world cannot be asked about it.
bool is_in_file(const Rule& rule, const FileItem& item) {
    return rule.field.type == FieldType::handle && is_pending(load<Entity>(item.bytes.data()));
}

std::optional<Breach> first_taken(const Component& component, const Rule& rule, FileItems items,
                                  const Writes& writes, Client& client) {
    std::vector<ValueBytes> keys;
    for (const FileItem& item : items) {
        keys.push_back(item.bytes);
    }
    const auto rows = client.query_raw(holders_of(rule, keys), {.components = {component}});
    if (!rows) {
        return std::nullopt;
    }
    FlatHashMap<std::string_view, Entity> holders;
    for (const Chunk& chunk : rows->chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            holders[as_text(ruled_part(rule, chunk.columns.at(0)[row]))] = chunk.entities[row];
        }
    }
    for (const auto& [entity, key] : items) {
        if (const Entity* holder = holders.find(as_text(key));
            holder != nullptr && !writes.replaces(*holder, &component)) {
            return Breach{
                entity,
                fmt::format("{} is a key, and is taken by {} in the world. Change it in "
                            "the file, or pass --omit {} to import without it",
                            key_phrase(rule, key), to_string(*holder), brief_name(component))};
        }
    }
    return std::nullopt;
}

std::optional<Breach> first_dead(const Rule& rule, FileItems items, Client& client) {
    std::vector<Entity> targets;
    for (const FileItem& item : items) {
        targets.push_back(load<Entity>(item.bytes.data()));
    }
    const auto rows = client.get_raw(targets, {}, IfUnable::skip);
    if (!rows || rows->skipped.empty()) {
        return std::nullopt;
    }
    const Skipped& dead = rows->skipped.front();
    return Breach{items[dead.index].entity,
                  fmt::format("{} is a relation, and {} is not alive in the world. Change it in "
                              "the file, or pass --dangling null to clear every reference that "
                              "leaves the file",
                              rule.path, to_string(dead.entity))};
}

template <class Ask>
std::optional<Breach> ask_in_parts(FileItems items, const Ask& ask) {
    while (!items.empty()) {
        const auto part = items.first(std::min(items.size(), lookups_per_request));
        if (auto breach = ask(part)) {
            return breach;
        }
        items = items.subspan(part.size());
    }
    return std::nullopt;
}

bool can_refuse_with(const Rule& rule, ErrorCode code) {
    return (code == ErrorCode::out_of_bounds && rule.is_bounded()) ||
           (code == ErrorCode::duplicate_key && rule.is_unique) ||
           (code == ErrorCode::dangling_reference && rule.policy);
}

std::optional<Breach> breach_of(const Component& component, const Rule& rule, ErrorCode code,
                                const Writes& writes, const ImportPlan& plan, Client& client) {
    auto items = items_of(writes, plan, component, rule);
    if (code == ErrorCode::out_of_bounds) {
        return first_out_of_bounds(rule, items);
    }
    const bool is_key = code == ErrorCode::duplicate_key;
    if (auto repeated = is_key ? first_repeated(rule, items, plan) : std::nullopt) {
        return repeated;
    }
    std::erase_if(items, [&](const FileItem& item) { return is_in_file(rule, item); });
    return ask_in_parts(items, [&](FileItems part) {
        return is_key ? first_taken(component, rule, part, writes, client)
                      : first_dead(rule, part, client);
    });
}

std::optional<Breach> first_broken_rule(ErrorCode code, const Writes& writes,
                                        const ImportPlan& plan, const Catalog& catalog,
                                        Client& client) {
    std::optional<Breach> first;
    for (const ComponentId id : catalog.ruled()) {
        for (const Rule& rule : catalog.rules(id).fields) {
            auto breach = can_refuse_with(rule, code)
                              ? breach_of(catalog[id], rule, code, writes, plan, client)
                              : std::nullopt;
            if (breach && (!first || breach->entity < first->entity)) {
                first = std::move(breach);
            }
        }
    }
    return first;
}

std::optional<Breach> first_taken_name(const Writes& writes, const ImportPlan& plan,
                                       Client& client) {
    std::vector<FileItem> owned;
    for (const auto& name : plan.names) {
        if (name.entity != ImportPlan::none && writes.gives_name(name.entity)) {
            owned.push_back({name.entity, std::as_bytes(std::span(name.text))});
        }
    }
    std::ranges::sort(owned, {}, &FileItem::entity);
    return ask_in_parts(owned, [&](FileItems part) -> std::optional<Breach> {
        std::vector<std::string_view> names;
        for (const FileItem& item : part) {
            names.push_back(as_text(item.bytes));
        }
        const auto holders = look_up_names(client, names);
        for (std::size_t i = 0; holders && i < names.size(); ++i) {
            if (const Entity holder = (*holders)[i]; holder && !writes.replaces(holder, nullptr)) {
                return Breach{part[i].entity, fmt::format("the name {} is taken by {} in the world",
                                                          in_quotes(names[i]), to_string(holder))};
            }
        }
        return std::nullopt;
    });
}

}  // namespace

std::optional<ValueBytes> SpawnedValues::find(const ImportPlan::Block& block, std::uint32_t row,
                                              const Component& component) {
    if (const auto column = block.column_of(component)) {
        return block.columns[*column].row(row);
    }
    const auto [values, added] = templates_.try_emplace(block.recipe);
    if (added && block.recipe != nullptr) {
        // The plan's builder has resolved it once already.
        *values = template_values(catalog_, *block.recipe).value();
    }
    const auto value = std::ranges::find(*values, &component, &OwnedValue::component);
    return value != values->end() ? std::optional<ValueBytes>(value->bytes) : std::nullopt;
}

std::optional<Error> find_refusal(ErrorCode code, const Writes& writes, const ImportPlan& plan,
                                  const Catalog& catalog, Client& client) {
    const auto breach = code == ErrorCode::name_taken
                            ? first_taken_name(writes, plan, client)
                            : first_broken_rule(code, writes, plan, catalog, client);
    if (!breach) {
        return std::nullopt;
    }
    return plan.error_at(breach->entity, {code, breach->message});
}

Error locate_refusal(const Error& refusal, const ImportPlan& plan, const Catalog& catalog,
                     Client& client) {
    SpawnedValues spawned(catalog);
    const Writes writes{
        .value =
            [&](std::uint32_t entity, const Component& component) {
                const auto& location = plan.entities[entity];
                return spawned.find(plan.blocks[location.block], location.row, component);
            },
        .gives_name = [](std::uint32_t /*entity*/) { return true; },
        .replaces = [](Entity /*holder*/, const Component* /*component*/) { return false; }};
    return find_refusal(refusal.code, writes, plan, catalog, client).value_or(refusal);
}

}  // namespace ecsd::cli
