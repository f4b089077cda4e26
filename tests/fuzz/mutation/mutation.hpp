#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <utility>

#include "fuzz/target.hpp"

// Changes that know nothing of any format.

namespace ecsd::fuzz {

/// Any change, which may be to their number.
void mutate_bytes(std::string& bytes, Random& random);

/// Changes a number of 1, 2, 4 or 8 bytes, at a multiple of `stride`, to one that is near it,
/// small, at the edge of some type, or found elsewhere in the bytes.
void mutate_number(std::string& bytes, std::size_t stride, Random& random);

/// Mostly changes whole words, with others from `donors` and from a list of awkward ones.
void mutate_text(std::string& text, const Inputs& donors, Random& random);

/// Removes, repeats or moves an item, or adds one of `donors`.
template <class List>
void mutate_list(List& list, const List& donors, Random& random) {
    const auto any_place = [&](std::size_t beyond) {
        return std::next(list.begin(), random.below(std::ssize(list) + beyond));
    };
    if (!donors.empty() && (list.empty() || random.one_in(2))) {
        list.insert(any_place(1), random.pick(donors));
    } else if (!list.empty()) {
        const auto chosen = any_place(0);
        auto item = *chosen;
        const auto change = random.below(3);
        if (change != 0) {
            list.erase(chosen);
        }
        if (change != 1) {
            list.insert(any_place(1), std::move(item));
        }
    }
}

}  // namespace ecsd::fuzz
