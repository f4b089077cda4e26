#include "watch/updates/matches.hpp"

#include <algorithm>
#include <iterator>

#include "query/first_in_order.hpp"
#include "query/ordering.hpp"
#include "query/planner/patterns.hpp"

namespace ecsd::watch {
namespace {

// What a search costs, in tests of one entity that has changed.
constexpr std::size_t least_search_cost = 16;
constexpr std::size_t swept_rows_per_test = 32;
constexpr std::size_t matches_per_test = 8;

void find_anchors(const query::Setting& setting, const View& view, Lookout& lookout) {
    for (const query::Nodes anchor : view.anchors) {
        const query::Values value = query::shared_value(setting, anchor);
        if (const auto entity =
                value.has(0) ? expressions::handle_from(value.at<std::int64_t>(0)) : Entity{}) {
            lookout.anchors.push_back({entity, setting.world.entities().contains(entity)});
        }
    }
}

Matches among_listed(const world::World& world, const Subject& subject, const View& view,
                     world::Budget& work) {
    Matches matches{.lookout = {.search_cost = subject.listed->size()}};
    std::vector<Entity> live;
    std::ranges::copy_if(*subject.listed, std::back_inserter(live),
                         [&](Entity entity) { return world.entities().contains(entity); });
    view.filter.test_each(live, work, [&](Entity entity, bool is_match) {
        matches.entities.insert(matches.entities.end(), is_match ? 1 : 0, entity);
    });
    if (!view.order.empty()) {
        matches.entities = ranked(world, subject, view, matches.entities, work);
    }
    find_anchors({world, work}, view, matches.lookout);
    return matches;
}

}  // namespace

Matches Matches::of(const world::World& world, const Subject& subject, const View& view,
                    std::size_t expected, world::Budget& work) {
    if (subject.listed) {
        return among_listed(world, subject, view, work);
    }
    query::Search search(view.filter, work);
    Matches matches{view.order.empty()
                        ? search.entities_in_any_order(expected)
                        : query::first_in_order(search, view.order, 0, subject.limit)};
    Lookout& lookout = matches.lookout;
    find_anchors(search.setting(), view, lookout);
    lookout.gate = Gate::of(view.filter, search);
    const query::Scan& scan = search.scan();
    lookout.search_cost = least_search_cost + (scan.index ? scan.visited / 2
                                                          : scan.visited / swept_rows_per_test +
                                                                scan.matched / matches_per_test);
    return matches;
}

std::vector<Entity> ranked(const world::World& world, const Subject& subject, const View& view,
                           std::span<const Entity> entities, world::Budget& work) {
    query::Ordering ordering({world, work}, view.order, subject.limit);
    query::Slots room;
    while (!entities.empty()) {
        const auto batch = query::Batch::first_of(world, entities, room);
        ordering.add(batch);
        entities = entities.subspan(batch.count);
    }
    return ordering.finish(0);
}

}  // namespace ecsd::watch
