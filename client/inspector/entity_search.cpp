#include "inspector/entity_search.hpp"

#include <algorithm>
#include <functional>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "inspector/messages.hpp"
#include "spelling/entity_reference.hpp"
#include "types/parameters.hpp"

namespace ecsd::inspector {
namespace {

/// 8 MiB in one reply.
constexpr std::uint64_t handles_per_read = std::uint64_t{1} << 20U;

/// In the order of the rows, until `visit` returns false.
Result<void> visit_matches(Client& client, const Filter& filter,
                           const std::function<bool(Entity)>& visit) {
    for (std::uint64_t offset = 0;; offset += handles_per_read) {
        const auto rows = client.query_raw(filter, {}, {offset, handles_per_read});
        ECSD_TRY(rows);
        for (const Chunk& chunk : rows->chunks) {
            if (!std::ranges::all_of(chunk.entities, visit)) {
                return {};
            }
        }
        if (rows->count < handles_per_read) {
            return {};
        }
    }
}

}  // namespace

Result<Entity> find_named(Client& client, std::string_view name) {
    const auto rows = client.get_raw(name, {}, IfUnable::skip);
    ECSD_TRY(rows);
    if (rows->count == 0) {
        return failure(ErrorCode::unknown_name, "no entity is named {}", in_quotes(name));
    }
    return rows->chunks.at(0).entities.front();
}

Result<Entity> entity_of(Client& client, std::string_view text) {
    const auto reference = parse_reference(text);
    ECSD_TRY(reference);
    return reference->name.empty() ? reference->handle : find_named(client, reference->name);
}

Result<bool> is_alive(Client& client, Entity entity) {
    Filter filter{.where = "alive($entity)"};
    filter.params.emplace_back("entity", entity);
    const auto rows = client.query_raw(filter, {}, {.limit = 1});
    ECSD_TRY(rows);
    return rows->count != 0;
}

Result<std::optional<std::uint64_t>> find_row(Client& client, const Filter& filter, Entity entity) {
    std::optional<std::uint64_t> found;
    std::uint64_t row = 0;
    ECSD_TRY(visit_matches(client, filter, [&](Entity match) {
        if (match == entity) {
            found = row;
        }
        ++row;
        return !found;
    }));
    return found;
}

Result<std::optional<std::uint64_t>> find_row(Client& client, Filter filter, const SortKey& key,
                                              Entity entity) {
    auto batch = client.batch();
    batch.query_raw(filter, {}, {.limit = 0});
    std::string name = "sought";
    while (find_parameter(filter.params, name) != nullptr) {
        name += '_';
    }
    filter.params.emplace_back(name, entity);
    const auto itself = batch.count(also(filter, "@entity == $" + name));
    const auto before = batch.count(also(filter, key.comes_before(name)));
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    return (*reply)[itself] != 0 ? std::optional{(*reply)[before]} : std::nullopt;
}

Result<std::vector<Entity>> find_living(Client& client, std::span<const Entity> handles) {
    std::vector<Entity> wanted(handles.begin(), handles.end());
    std::ranges::sort(wanted, {}, &Entity::slot);
    std::vector<Entity> living;
    ECSD_TRY(visit_matches(client, {}, [&](Entity entity) {
        const auto in_slot = std::ranges::equal_range(wanted, entity.slot, {}, &Entity::slot);
        if (std::ranges::find(in_slot, entity) != in_slot.end()) {
            living.push_back(entity);
        }
        return true;
    }));
    return living;
}

}  // namespace ecsd::inspector
