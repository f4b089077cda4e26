#include "support/watch_model/strict_mirror.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "support/catch.hpp"

namespace ecsd::test::watching {
namespace {

using wire::WatchEvent;

int rank_of(WatchEvent event) {
    return event >= WatchEvent::Despawned ? -1 : static_cast<int>(event);
}

template <class Map>
void take_entry(Map& into, const Map& from, std::uint32_t id) {
    into.erase(id);
    if (from.contains(id)) {
        into[id] = from.at(id);
    }
}

void change(model::Row& row, const Part& part, const model::Row& news) {
    for (const auto id : part.columns) {
        take_entry(row.values, news.values, id);
        take_entry(row.capacities, news.capacities, id);
        take_entry(row.sizes, news.sizes, id);
    }
    row.name = part.names ? news.name : row.name;
    row.ttl_us = part.ttls ? news.ttl_us : row.ttl_us;
}

bool holds_slot(const Rows& rows, std::uint32_t slot) {
    const auto found = rows.lower_bound({slot, 0});
    return found != rows.end() && found->first.slot == slot;
}

}  // namespace

Rows by_entity(const std::vector<model::Row>& rows) {
    Rows result;
    for (const auto& row : rows) {
        result[row.entity] = row;
    }
    return result;
}

void StrictMirror::apply(const Update& update) {
    REQUIRE((update.reset || (sequence && update.sequence >= *sequence)));
    REQUIRE(std::ranges::is_sorted(update.parts, {},
                                   [](const Part& part) { return rank_of(part.event); }));
    if (update.reset) {
        *this = {};
    }
    sequence = update.sequence;
    for (const auto& description : update.descriptions) {
        descriptions[static_cast<std::uint32_t>(description.id)] = description;
    }
    std::set<Entity> seen;
    for (const Part& part : update.parts) {
        REQUIRE(std::ranges::all_of(part.columns,
                                    [&](std::uint32_t id) { return descriptions.contains(id); }));
        REQUIRE((part.causes.empty() ||
                 (part.event == WatchEvent::Despawned && part.causes.size() == part.rows.size())));
        const bool enters = part.event == WatchEvent::Entered;
        for (const auto& row : part.rows) {
            if (!seen.insert(row.entity).second ||
                (enters ? holds_slot(rows, row.entity.slot) : !rows.contains(row.entity))) {
                FAIL(to_string(row.entity) << " is out of place in: " << update.summary());
            }
            if (enters) {
                rows[row.entity] = row;
            } else if (part.event == WatchEvent::Changed) {
                change(rows[row.entity], part, row);
            } else {
                rows.erase(row.entity);
            }
        }
    }
    if (update.ranking) {
        ranking = update.ranking;
    }
    REQUIRE((!ranking || std::ranges::is_permutation(*ranking, std::views::keys(rows))));
}

}  // namespace ecsd::test::watching
