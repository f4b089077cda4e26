#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace ecsd {

/// The index of the item with this `name` or, failing that, of the only one that differs from it
/// in letter case alone.
template <class Named>
std::optional<std::size_t> match_name(const std::vector<Named>& items, std::string_view name) {
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (items[i].name == name) {
            return i;
        }
    }
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (equal_ignoring_case(items[i].name, name)) {
            if (found) {
                return std::nullopt;
            }
            found = i;
        }
    }
    return found;
}

/// ` Did you mean "x"?` if one of the candidates is a likely slip away from `name`, else empty.
std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

/// `a, b, c`, cut short if there are many.
std::string name_list(std::span<const std::string_view> names);

/// The part after the last dot.
std::string_view without_namespace(std::string_view name);

/// The part before the last dot, or nothing.
std::string_view namespace_of(std::string_view name);

template <class Named>
std::vector<std::string_view> names_of(const std::vector<Named>& items) {
    std::vector<std::string_view> names;
    names.reserve(items.size());
    for (const auto& item : items) {
        names.emplace_back(item.name);
    }
    return names;
}

}  // namespace ecsd
