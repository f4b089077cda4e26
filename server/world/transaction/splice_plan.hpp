#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "world/storage/elements.hpp"
#include "world/storage/shape.hpp"
#include "world/values.hpp"

namespace ecsd::world {

/// What an edit does to the entity at `index` among its targets, which may have `length` elements.
/// Nothing if that entity refuses it. The added elements are the last of those given.
inline std::optional<Splice> plan_splice(const Edit& edit, std::size_t index, const Shape& shape,
                                         const Elements& elements, std::uint32_t length) noexcept {
    const std::int64_t size = elements.size();
    const std::int64_t number = edit.numbers[index];
    const auto splice = [](std::int64_t at, std::int64_t removed, std::int64_t added = 0) {
        constexpr std::uint32_t added_bits = INT32_MAX;
        return Splice{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(removed),
                      static_cast<std::uint32_t>(added) & added_bits};
    };
    switch (edit.kind) {
        case Edit::Kind::push: {
            const auto bytes = static_cast<std::uint32_t>(edit.elements[index].size());
            const std::int64_t given =
                bytes == shape.element_bytes ? 1 : bytes / shape.element_bytes;
            const auto wanted = number < 0 ? size + given : std::min(size + given, number);
            if (std::cmp_greater(wanted, length) && shape.storage == Shape::Storage::fixed_list) {
                return std::nullopt;
            }
            const auto kept = std::min<std::int64_t>(wanted, length);
            const auto added = std::min(given, kept);
            return splice(0, size + added - kept, added);
        }
        case Edit::Kind::pop_oldest:
        case Edit::Kind::pop_newest:
            if (number < 0 || number > size) {
                return std::nullopt;
            }
            return splice(edit.kind == Edit::Kind::pop_oldest ? 0 : size - number, number);
        case Edit::Kind::trim:
            return splice(0, size - std::clamp<std::int64_t>(number, 0, size));
        case Edit::Kind::set_at:
        case Edit::Kind::erase_at: {
            if (number < -size || number >= size) {
                return std::nullopt;
            }
            const auto at = static_cast<std::uint32_t>(number < 0 ? number + size : number);
            return edit.kind == Edit::Kind::set_at ? Splice{at, 1, 1, 1} : Splice{at, 1};
        }
        case Edit::Kind::erase_value: {
            const auto at = elements.find(edit.elements[index].data());
            return at < elements.size() ? std::optional{Splice{at, 1}} : std::nullopt;
        }
    }
    return std::nullopt;
}

}  // namespace ecsd::world
