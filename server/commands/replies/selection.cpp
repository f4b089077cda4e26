#include "commands/replies/selection.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::commands {

ElementRange::Extent ElementRange::within(std::uint32_t size) const noexcept {
    const auto start = first < 0 ? first + size : std::min<std::int64_t>(first, size);
    const auto end =
        count < 0 || (start >= 0 && std::cmp_greater(count, size)) ? size : start + count;
    const auto inside = [&](std::int64_t index) {
        return static_cast<std::uint32_t>(std::clamp<std::int64_t>(index, 0, size));
    };
    return {inside(start), inside(end) - inside(start)};
}

Result<std::vector<ElementRange>> read_ranges(Context& context, const WireRanges* ranges) {
    context.decoded_bytes.spend(elements(ranges).size() * sizeof(ElementRange));
    std::vector<ElementRange> result;
    for (const auto* range : elements(ranges)) {
        const auto collection = find_collection(context, range->component(), Use::read);
        ECSD_TRY(collection);
        if (range->count() < -1) {
            return failure(ErrorCode::invalid_argument, "a range cannot have {} elements",
                           range->count());
        }
        result.push_back({(*collection)->id, range->first(), range->count()});
    }
    std::ranges::sort(result, {}, &ElementRange::component);
    if (const auto twice = std::ranges::adjacent_find(result, {}, &ElementRange::component);
        twice != result.end()) {
        return failure(ErrorCode::invalid_argument, "the command has two ranges of {}",
                       context.world.catalog()[twice->component].name);
    }
    return result;
}

const ElementRange* find_range(std::span<const ElementRange> ranges,
                               ComponentId component) noexcept {
    const auto found = std::ranges::lower_bound(ranges, component, {}, &ElementRange::component);
    return found != ranges.end() && found->component == component ? &*found : nullptr;
}

Result<Selection> Selection::read(Context& context, const wire::Selection* selection) {
    if (selection == nullptr) {
        return Selection{};
    }
    auto required = find_components(context, selection->components(), Use::read);
    ECSD_TRY(required);
    const auto optional = find_components(context, selection->optional(), Use::read);
    ECSD_TRY(optional);
    const auto required_count = required->size();
    Selection result{std::move(*required), required_count, selection->others(),
                     selection->names() && context.rights.may.has(access::Right::names),
                     selection->ttls()};
    for (const auto component : *optional) {
        result.components.push_back(component);
    }
    if (result.components.size() > max_components) {
        return failure(ErrorCode::limit_exceeded, "a selection lists at most {} components",
                       max_components);
    }
    auto ranges = read_ranges(context, selection->ranges());
    ECSD_TRY(ranges);
    result.ranges = std::move(*ranges);
    result.keep_others_within(context.sight);
    return result;
}

}  // namespace ecsd::commands
