#include "cli/upsert/foresight.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string_view>

#include "access/rights.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/import/refusals.hpp"
#include "values/template_values.hpp"

namespace ecsd::cli {
namespace {

std::set<ComponentId> written_components(const Upsert& upsert) {
    std::set<ComponentId> written;
    std::set<ComponentId> templates;
    for (std::size_t i = 0; i < upsert.changes.blocks.size(); ++i) {
        const auto& [added, first_added, edits, removals] = upsert.changes.blocks[i];
        for (const auto& column : edits) {
            if (added.count != 0 || !column.rows.empty()) {
                written.insert(column.values.component->id);
            }
        }
        for (std::size_t tag = 0; tag < removals.size(); ++tag) {
            if (!removals[tag].empty()) {
                written.insert(upsert.plan.blocks[i].lacked[tag]->id);
            }
        }
        if (added.count != 0 && added.recipe != nullptr &&
            templates.insert(added.recipe->id).second) {
            const auto values = template_values(upsert.catalog, *added.recipe);
            for (const auto& value : values.value()) {
                written.insert(value.component->id);
            }
        }
    }
    return written;
}

std::set<access::Right> needed_rights(const Upsert& upsert) {
    using enum access::Right;
    std::set<access::Right> rights;
    for (std::uint32_t row = 0; row < upsert.changes.rows.size(); ++row) {
        const auto& change = upsert.changes.rows[row];
        const bool is_added = is_pending(change.entity);
        if (is_added || change.gets_name) {
            rights.insert(spawn);
        }
        if (change.gets_name) {
            rights.insert(names);
        }
        if (change.gets_ttl || (is_added && upsert.plan.ttl_of(row))) {
            rights.insert(despawn);
        }
    }
    return rights;
}

std::optional<ValueBytes> edited_value(const Upsert& upsert, std::uint32_t row,
                                       const Component& component) {
    const auto block = upsert.plan.entities[row].block;
    const auto column = upsert.plan.blocks[block].column_of(component);
    const auto value =
        column ? upsert.changes.blocks[block].edits[*column].value_for(row) : std::nullopt;
    return value ? std::optional(value->bytes) : std::nullopt;
}

}  // namespace

std::optional<Error> find_missing_right(const Upsert& upsert, const ServerInfo& server) {
    if (!server.leader.empty()) {
        return Error{.code = ErrorCode::not_leader,
                     .message = fmt::format("this server is a replica, and takes no writes; send "
                                            "them to its leader at {}",
                                            server.leader),
                     .leader = server.leader};
    }
    if (server.read_only) {
        return failure(ErrorCode::read_only,
                       "this connection may read the world, but not change it");
    }
    const auto token = in_quotes(server.rights.token);
    for (const auto right : needed_rights(upsert)) {
        if (!server.rights.allows(to_string(right))) {
            return failure(ErrorCode::access_denied, "the token {} lacks the right {}", token,
                           to_string(right));
        }
    }
    if (const auto& writes = server.rights.write) {
        const access::ComponentNames writable{.names = *writes};
        for (const ComponentId id : written_components(upsert)) {
            if (!writable.has(upsert.catalog[id])) {
                return failure(ErrorCode::access_denied,
                               "the token {} may read {}, but not write it", token,
                               upsert.catalog[id].name);
            }
        }
    }
    return std::nullopt;
}

std::optional<Error> find_broken_rule(const Upsert& upsert, Client& client) {
    const Changes& changes = upsert.changes;
    SpawnedValues spawned(upsert.catalog);
    const auto value = [&](std::uint32_t row, const Component& component) {
        const auto& block = changes.blocks[upsert.plan.entities[row].block];
        const Entity entity = changes.rows[row].entity;
        return is_pending(entity)
                   ? spawned.find(block.added, entity.slot - block.first_added, component)
                   : edited_value(upsert, row, component);
    };
    const auto gives_name = [&](std::uint32_t row) { return changes.rows[row].gets_name; };
    const auto replaces = [&](Entity entity, const Component* component) {
        const auto* row = upsert.matches.row_by_entity.find(entity);
        return row != nullptr &&
               (component != nullptr ? value(*row, *component).has_value() : gives_name(*row));
    };
    const Writes writes{value, gives_name, replaces};
    using enum ErrorCode;
    for (const auto code : {out_of_bounds, name_taken, duplicate_key, dangling_reference}) {
        if (auto refusal = find_refusal(code, writes, upsert.plan, upsert.catalog, client)) {
            return refusal;
        }
    }
    return std::nullopt;
}

}  // namespace ecsd::cli
