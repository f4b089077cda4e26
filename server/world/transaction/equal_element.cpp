#include "world/transaction/equal_element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd::world {
namespace {

template <class Float>
bool are_equal_floats(const std::byte* left, const std::byte* right) noexcept {
    const auto one = load<Float>(left);
    const auto other = load<Float>(right);
    return one == other || (std::isnan(one) && std::isnan(other));
}

/// For one value of the type, and not a whole array of them.
bool are_equal_items(const Field& type, const std::byte* left, const std::byte* right) noexcept {
    if (is_float(type.type)) {
        return type.type == FieldType::float32 ? are_equal_floats<float>(left, right)
                                               : are_equal_floats<double>(left, right);
    }
    if (!type.structure) {
        return std::memcmp(left, right, type.element_size()) == 0;
    }
    for (const Field& field : type.structure->fields) {
        const auto end = field.offset + field.size();
        for (auto at = field.offset; at < end; at += field.element_size()) {
            if (!are_equal_items(field, left + at, right + at)) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace

bool holds_floats(const Field& type) noexcept {
    return type.structure ? std::ranges::any_of(type.structure->fields, holds_floats)
                          : is_float(type.type);
}

std::uint32_t find_equal(const Elements& elements, const Field& type,
                         const std::byte* wanted) noexcept {
    std::uint32_t index = 0;
    while (index < elements.size() && !are_equal_items(type, elements.at(index), wanted)) {
        ++index;
    }
    return index;
}

}  // namespace ecsd::world
