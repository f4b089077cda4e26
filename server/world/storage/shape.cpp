#include "world/storage/shape.hpp"

#include <algorithm>

#include <ecsd/invariant.hpp>

namespace ecsd::world {
namespace {

constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);

Shape inline_shape(Shape::Storage storage, std::uint32_t header_bytes, const Component& component) {
    const auto alignment = std::max(component.element.alignment(), word_bytes);
    const auto items_offset = std::max(header_bytes, alignment);
    const auto element_bytes = component.element.size();
    const auto end = items_offset + component.capacity * element_bytes;
    return {storage, (end + alignment - 1) / alignment * alignment, element_bytes, items_offset,
            component.capacity};
}

}  // namespace

Shape Shape::of(const Component& component) {
    if (!component.is_variable()) {
        return {.cell_bytes = component.size()};
    }
    if (component.kind != ComponentKind::collection) {
        return {Storage::list, word_bytes, 1};
    }
    const auto element_bytes = component.element.size();
    switch (component.collection) {
        case CollectionKind::queue:
        case CollectionKind::list:
            return {Storage::list, word_bytes, element_bytes};
        case CollectionKind::array_ring:
            return {Storage::array_ring, 2 * word_bytes, element_bytes, 0, component.capacity};
        case CollectionKind::fixed_list:
            return inline_shape(Storage::fixed_list, word_bytes, component);
        case CollectionKind::fixed_ring:
            return inline_shape(Storage::fixed_ring, 2 * word_bytes, component);
    }
    broken_invariant("a collection is of a known kind");
}

}  // namespace ecsd::world
