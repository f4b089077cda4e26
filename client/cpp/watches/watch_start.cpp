#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/outgoing_request.hpp"
#include "cpp/watches/watching.hpp"

namespace ecsd::detail {
namespace {

/// A refusal for old ids clears the cache, so one more try is enough unless migrations go on.
constexpr int max_watch_attempts = 4;

/// A watch's keys as full names, and what its updates must look like.
struct SettledWatch {
    decltype(WatchState::subject) subject;
    Selection selection;
    WatchPlan plan;
};

Result<SettledWatch> settle_keys(Connection& connection, const WatchState& watch) {
    SettledWatch settled{watch.subject,
                         watch.selection,
                         {.required = watch.selection.components.size(),
                          .names = watch.selection.names,
                          .ttls = watch.selection.ttls,
                          .last_values = watch.options.last_values,
                          .is_ordered = !watch.options.order_by.empty()}};
    std::vector<ComponentKey*> keys;
    const auto add = [&keys](std::vector<ComponentKey>& list) {
        for (ComponentKey& key : list) {
            keys.push_back(&key);
        }
    };
    add(settled.selection.components);
    add(settled.selection.optional);
    const auto selected = keys.size();
    if (auto* filter = std::get_if<Filter>(&settled.subject)) {
        add(filter->with);
        add(filter->without);
    }
    for (ElementRange& range : settled.selection.ranges) {
        keys.push_back(&range.component);
    }

    std::vector<PlannedColumn> columns;
    for (ComponentKey* key : keys) {
        const auto component = connection.components().resolve(
            *key, [&](std::string_view name) { return OutgoingRequest::fetch(connection, name); });
        ECSD_TRY(component);
        columns.push_back(plan_column(*key, *component));
        *key = (*component)->name;
    }
    columns.resize(selected);
    if (watch.is_typed) {
        settled.plan.typed = std::move(columns);
    }
    return settled;
}

Result<void> request_watch(Connection& connection, const SharedWatch& watch) {
    auto settled = watch->plan ? SettledWatch{watch->subject, watch->selection, *watch->plan}
                               : settle_keys(connection, *watch);
    ECSD_TRY(settled);
    WatchOptions options = watch->options;
    if (watch->plan || options.resume) {
        options.if_unable = IfUnable::skip;
    }
    const auto target =
        std::visit([](const auto& subject) { return Target(subject); }, settled->subject);

    connection.watches().add(watch, settled->plan);
    const auto started = OutgoingRequest::call(
        connection, StartWatch{watch->id, WatchState::window, target, settled->selection, options});
    if (!started) {
        connection.watches().remove(*watch);
        return started.error();
    }
    watch->subject = std::move(settled->subject);
    watch->selection = std::move(settled->selection);
    watch->plan = std::move(settled->plan);
    return {};
}

}  // namespace

Result<SharedWatch> make_watch(const Target& target, const Selection& selection,
                               const WatchOptions& options, bool is_typed, UpdateHandler handler) {
    const auto& entities = Access::entities(target);
    if (std::holds_alternative<SpawnRange>(entities)) {
        return failure(ErrorCode::invalid_argument,
                       "a watch cannot follow a batch's spawns; give it their handles");
    }
    if (options.interval.count() < 0) {
        return failure(ErrorCode::invalid_argument, "a watch's interval cannot be negative");
    }
    if (options.order_by.empty() == options.limit.has_value()) {
        return failure(ErrorCode::invalid_argument,
                       "a watch takes an order and a limit together, or neither");
    }
    auto watch = std::make_shared<WatchState>(
        WatchState{Filter{}, selection, options, is_typed, std::move(handler)});
    if (const auto* filter = std::get_if<Filter>(&entities)) {
        Parameters& params = watch->options.params;
        for (Parameter& given : std::exchange(watch->subject.emplace<Filter>(*filter).params, {})) {
            if (std::ranges::find(options.params, given) == options.params.end()) {
                params.push_back(std::move(given));
            }
        }
    } else if (const auto* names = std::get_if<Names>(&entities)) {
        auto& copies = watch->subject.emplace<std::vector<std::string>>();
        for (std::size_t i = 0; i < names->size(); ++i) {
            copies.emplace_back((*names)[i]);
        }
    } else {
        const auto handles = Access::handles(target);
        watch->subject.emplace<std::vector<Entity>>(handles.begin(), handles.end());
    }
    return watch;
}

Result<void> start_watch(Connection& connection, const SharedWatch& watch) {
    watch->connection = connection.weak_from_this();
    for (int attempt = 1;; ++attempt) {
        auto started = request_watch(connection, watch);
        if (started || started.error().code != ErrorCode::schema_changed ||
            attempt == max_watch_attempts) {
            return started;
        }
    }
}

}  // namespace ecsd::detail
