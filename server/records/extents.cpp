#include "records/extents.hpp"

#include "base/failure.hpp"

namespace ecsd::records {
namespace {

constexpr ErrorCode bad_column = ErrorCode::invalid_argument;

Result<void> check_offsets(const world::Values& values, std::size_t count) {
    const auto& offsets = values.offsets;
    if (values.uniform) {
        return offsets.empty() ? Result<void>{}
                               : failure(bad_column, "it is uniform, but has offsets");
    }
    if (offsets.empty() && (values.size > 0 || count == 0)) {
        if (values.data.size() != count * values.size) {
            return failure(bad_column, "it has {} bytes, but should have {}: {} for each of {}",
                           values.data.size(), count * values.size, values.size, count);
        }
        return {};
    }
    if (offsets.size() != count + 1) {
        return failure(bad_column, "it has {} offsets, but {} entities need {}", offsets.size(),
                       count, count + 1);
    }
    bool ascend = offsets[0] == 0 && offsets[count] == values.data.size();
    for (std::size_t i = 0; i < count; ++i) {
        ascend &= offsets[i] <= offsets[i + 1];
    }
    return ascend ? Result<void>{}
                  : failure(bad_column, "its offsets do not rise from 0 to its {} bytes",
                            values.data.size());
}

Result<void> check_capacities(const Component& component, const world::Values& values,
                              std::size_t count) {
    const auto& capacities = values.capacities;
    if (!capacities.empty() && !component.is(CollectionKind::array_ring)) {
        return failure(bad_column, "only an array_ring has capacities");
    }
    if (capacities.size() > 1 && capacities.size() != count) {
        return failure(bad_column, "it has {} capacities for {} entities", capacities.size(),
                       count);
    }
    return {};
}

}  // namespace

Result<void> check_extents(const Component& component, const world::Values& values,
                           std::size_t count) {
    ECSD_TRY(check_offsets(values, count));
    ECSD_TRY(check_capacities(component, values, count));
    const std::size_t element_bytes =
        component.kind == ComponentKind::collection ? component.element.size() : 1;
    for (std::size_t i = 0; element_bytes > 1 && i < values.count(); ++i) {
        if (values[i].size() % element_bytes != 0) {
            return failure(bad_column, "value {}: {} bytes are not whole elements of {}", i,
                           values[i].size(), element_bytes);
        }
    }
    return {};
}

}  // namespace ecsd::records
