#include "base/name_match.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace ecsd {
namespace {

constexpr std::size_t max_listed_names = 12;
constexpr std::size_t max_slips = 3;

/// Counts the letters inserted, dropped, changed or swapped with a neighbour.
std::size_t slips_between(std::string_view from, std::string_view to) {
    std::vector<std::size_t> older(to.size() + 1);
    std::vector<std::size_t> last(to.size() + 1);
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(last.begin(), last.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + change});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
        older.swap(last);
        last.swap(row);
    }
    return last.back();
}

}  // namespace

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
    const auto typed = lower_case(name);
    std::size_t bound = std::clamp<std::size_t>(name.size() / 3, 1, max_slips) + 1;
    std::string_view best;
    for (const auto candidate : candidates) {
        const auto [shorter, longer] = std::minmax({name.size(), candidate.size()});
        if (longer - shorter >= bound) {
            continue;
        }
        const auto slips = slips_between(typed, lower_case(candidate));
        if (slips < bound && slips < longer) {
            bound = slips;
            best = candidate;
        }
    }
    return best.empty() ? std::string{} : fmt::format(" Did you mean {}?", in_quotes(best));
}

std::string name_list(std::span<const std::string_view> names) {
    std::string list;
    for (const auto name : names.first(std::min(names.size(), max_listed_names))) {
        list += list.empty() ? "" : ", ";
        list += name;
    }
    if (names.size() > max_listed_names) {
        list += fmt::format(" and {} more", names.size() - max_listed_names);
    }
    return list;
}

std::string_view namespace_of(std::string_view name) {
    const auto dot = name.rfind('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string_view without_namespace(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}

}  // namespace ecsd
