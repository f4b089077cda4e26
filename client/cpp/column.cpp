#include <utility>

#include <ecsd/column.hpp>

namespace ecsd {

Column Column::each(ComponentKey component, std::span<const std::byte> values, std::string path) {
    return Column(detail::ColumnData{
        .component = std::move(component), .field = std::move(path), .each = values});
}

Column Column::each(ComponentKey component, std::span<const std::byte> values,
                    std::span<const std::uint32_t> offsets) {
    return Column(
        detail::ColumnData{.component = std::move(component), .each = values, .offsets = offsets});
}

Column Column::with_capacities(Numbers capacities) && {
    data_.capacities = std::move(capacities);
    return std::move(*this);
}

Column Column::all(ComponentKey component, std::span<const std::byte> value, std::string path) {
    return Column(detail::ColumnData{.component = std::move(component),
                                     .field = std::move(path),
                                     .uniform = true,
                                     .value = {value.begin(), value.end()}});
}

Column Column::tag(ComponentKey component) {
    return all(std::move(component), {});
}

}  // namespace ecsd
