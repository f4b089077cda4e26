#include "support/watch_model/random_watch.hpp"

namespace ecsd::test::watching {
namespace {

model::Target random_target(model::Choices& choose) {
    auto& random = choose.random;
    if (random.one_in(12)) {
        return model::Names{choose.used_name(), choose.used_name(), choose.any_name()};
    }
    if (random.one_in(5)) {
        model::Handles handles{choose.bad_entity()};
        for (int i = 0; i < 8; ++i) {
            // Some have yet to be issued.
            handles.push_back(choose.live_entity());
            handles.push_back({handles.back().slot, handles.back().generation + 2});
        }
        return handles;
    }
    // Most random filters match nothing for long, so some are cut down.
    auto filter = choose.filter();
    if (random.one_in(2)) {
        while (filter.condition.empty()) {
            filter = choose.filter();
        }
        return model::Filter{{}, {}, filter.condition, filter.meaning, filter.parameters};
    }
    return random.one_in(3) ? filter : model::Filter{.none_of = choose.refs(1)};
}

}  // namespace

Watch random_watch(model::Choices choose, std::uint32_t id) {
    auto& random = choose.random;
    choose.reads_ttls = false;
    Watch watch{id, random_target(choose)};
    watch.selection = {choose.refs(random.below(2U)), choose.refs(5), random.one_in(3),
                       random.one_in(2), random.one_in(2)};
    for (const Component& component : choose.components) {
        if (component.kind == ComponentKind::collection && random.one_in(3)) {
            watch.selection.ranges.push_back({static_cast<std::uint32_t>(component.id),
                                              random.below(5) - 3, random.below(4) - 1});
        }
    }
    watch.skip = true;
    watch.last_values = random.one_in(2);
    watch.interval_us = random.one_in(3) ? random.below(8000U) : 0;
    watch.window = random.one_in(2) ? random.below(3U) + 1 : 0;
    return watch;
}

}  // namespace ecsd::test::watching
