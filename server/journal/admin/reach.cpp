#include "journal/admin/reach.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "base/text.hpp"

namespace ecsd::journal {
namespace {

std::chrono::seconds time_to_fill(std::uint64_t bytes, double rate, std::chrono::seconds most) {
    const auto size = static_cast<double>(bytes);
    return size >= rate * static_cast<double>(most.count())
               ? most
               : std::chrono::seconds{static_cast<std::int64_t>(size / rate)};
}

std::string_view remedy_for(const Component& component, const Catalog& catalog) {
    if (catalog.is_sampled(component.id)) {
        return "That component is sampled, so spawn it or use --journal-all less often";
    }
    const bool can_be_sampled =
        component.kind == ComponentKind::value &&
        std::ranges::all_of(catalog.rules(component.id).fields, &Rule::allows_sampling);
    return can_be_sampled
               ? R"(If a crash may lose a second of that component, give it (ecsd_sampled: "1s"))"
               : "Write that component less often";
}

}  // namespace

Reach reach_at(const Growth& growth, const Settings& settings) {
    const auto between_snapshots =
        static_cast<double>(std::max(settings.snapshot_bytes, growth.snapshot_bytes));
    const double snapshots_per_second =
        growth.journal == 0 ? 0
                            : std::max(1.0 / static_cast<double>(settings.snapshot_age.count()),
                                       growth.journal / between_snapshots);
    const double rate = growth.journal * growth.kept_part +
                        snapshots_per_second * static_cast<double>(growth.snapshot_bytes);
    const auto history =
        time_to_fill(std::min(settings.retain_bytes, growth.room), rate, settings.retain_age);
    // On a small disk, samples have only what the history leaves.
    const auto taken = static_cast<std::uint64_t>(rate * static_cast<double>(history.count()));
    const auto left = growth.room - std::min(growth.room, taken);
    return {history,
            time_to_fill(std::min(settings.retain_sample_bytes, left), growth.samples, history)};
}

std::string advice_on(const Spending& spending, const Catalog& catalog) {
    constexpr std::string_view more_room =
        "give the journal more room: --retain-bytes, and the disk";
    const auto components = spending.by_component(catalog);
    if (components.empty()) {
        return fmt::format("Write less, or {}.", more_room);
    }
    const auto& [name, bytes] = components.front();
    return fmt::format("{} takes {}% of the journal, and the client {} writes the most. {}; or {}.",
                       name, 100 * bytes / spending.total(),
                       in_quotes(spending.by_client().front().name),
                       remedy_for(*catalog.try_find(name), catalog), more_room);
}

}  // namespace ecsd::journal
