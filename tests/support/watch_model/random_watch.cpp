#include "support/watch_model/random_watch.hpp"

#include <memory>
#include <string_view>
#include <utility>

namespace ecsd::test::watching {
namespace {

using Kind = model::Expression::Kind;

/// A list of entities that the filter leaves out. It is its last parameter, and in its last test.
constexpr std::string_view spared = "spared";

void choose_spared(model::Choices& choose, model::Filter& filter) {
    auto meaning = *filter.meaning;
    auto& list = meaning.operands.back().operands.front().constants = {};
    model::Handles handles;
    for (int i = choose.random.below(12); i > 0; --i) {
        handles.push_back(choose.live_entity());
        list.push_back({model::Scalar::of_handle(handles.back())});
    }
    filter.meaning = std::make_shared<const model::Expression>(std::move(meaning));
    filter.parameters.back() = {std::string(spared), handles};
}

void spare_some(model::Choices& choose, model::Filter& filter) {
    const model::Expression itself{
        .kind = Kind::entity, .sort = model::Sort::handle, .field = {.type = FieldType::handle}};
    const model::Expression is_listed{Kind::one_of, model::Sort::truth, {itself}};
    model::Expression all{Kind::all, model::Sort::truth};
    if (filter.meaning) {
        all.operands.push_back(*filter.meaning);
        filter.condition = '(' + filter.condition + ") and ";
    }
    all.operands.push_back({Kind::negation, model::Sort::truth, {is_listed}});
    filter.condition += "not @entity in $" + std::string(spared);
    filter.meaning = std::make_shared<const model::Expression>(std::move(all));
    filter.parameters.emplace_back();
    choose_spared(choose, filter);
}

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
    if (auto* filter = std::get_if<model::Filter>(&watch.target)) {
        if (!random.one_in(3)) {
            spare_some(choose, *filter);
        }
        if (random.one_in(4)) {
            watch.order = choose.order();
            watch.limit = 1 + random.below(8);
        }
    }
    return watch;
}

Rewatch random_rewatch(model::Choices choose, Watch watch) {
    auto* filter = std::get_if<model::Filter>(&watch.target);
    if (filter != nullptr && !filter->parameters.empty() &&
        filter->parameters.back().name == spared) {
        choose_spared(choose, *filter);
    }
    return {std::move(watch)};
}

}  // namespace ecsd::test::watching
