#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <ecsd/error.hpp>

#include "world/storage/elements.hpp"
#include "world/storage/shape.hpp"
#include "world/values.hpp"

namespace ecsd::world {

/// An index from either end of `size` elements, as one from the oldest. Nothing if it is outside.
inline std::optional<std::int64_t> from_oldest(std::int64_t index, std::int64_t size) noexcept {
    if (index < -size || index >= size) {
        return std::nullopt;
    }
    return index < 0 ? index + size : index;
}

/// Why the entity at `index` among an edit's targets, which has `size` elements, has no splice.
inline ErrorCode why_refused(const Edit& edit, std::size_t index, std::int64_t size) noexcept {
    const bool lacks_room =
        edit.kind == Edit::Kind::push ||
        (edit.kind == Edit::Kind::insert && from_oldest(edit.numbers[index], size + 1));
    return lacks_room ? ErrorCode::collection_full : ErrorCode::no_element;
}

/// What an edit does to the entity at `index` among its targets, which may have `length` elements.
/// Nothing if that entity refuses it. The added elements are the last of those given.
inline std::optional<Splice> plan_splice(const Edit& edit, std::size_t index, const Shape& shape,
                                         const Elements& elements, std::uint32_t length) noexcept {
    const std::int64_t size = elements.size();
    const std::int64_t number = edit.numbers[index];
    const auto splice = [](std::int64_t at, std::int64_t removed, std::int64_t place = 0,
                           std::int64_t added = 0) {
        return Splice{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(removed),
                      static_cast<std::uint32_t>(place), static_cast<std::uint32_t>(added)};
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
            return splice(0, size + added - kept, kept - added, added);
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
            const auto at = from_oldest(number, size);
            if (!at) {
                return std::nullopt;
            }
            return splice(*at, 1, *at, edit.kind == Edit::Kind::set_at ? 1 : 0);
        }
        case Edit::Kind::insert: {
            const auto at = from_oldest(number, size + 1);
            if (at && std::cmp_less(size, length)) {
                return splice(0, 0, *at, 1);
            }
            // At 0 in a full ring, the new element would be the one to go.
            if (!at || *at == 0 || shape.storage == Shape::Storage::fixed_list) {
                return std::nullopt;
            }
            return splice(0, 1, *at - 1, 1);
        }
        case Edit::Kind::erase_value: {
            const auto at = elements.find(edit.elements[index].data());
            return at < elements.size() ? std::optional{Splice{at, 1}} : std::nullopt;
        }
    }
    return std::nullopt;
}

}  // namespace ecsd::world
