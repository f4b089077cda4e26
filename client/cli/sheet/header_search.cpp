#include "cli/sheet/header_search.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "base/byte_order_mark.hpp"
#include "base/text.hpp"
#include "cli/sheet/cell_text.hpp"
#include "cli/sheet/csv_parser.hpp"
#include "sheet/columns.hpp"

namespace ecsd::cli {
namespace {

constexpr std::string_view separators = ",;\t|";
/// Of each row, so that a wide sheet and a large catalog do not multiply.
constexpr std::size_t max_spell_checked_cells = 4;

/// A row that is not empty, as one separator cuts it.
struct Candidate {
    char separator;
    std::uint64_t row;
    std::size_t filled = 0;
    std::size_t known = 0;
    /// Whether it has a heading that data is unlikely to spell, such as `name` or `Item.price`.
    bool is_distinct = false;
    /// None if no bare cell follows a separator.
    std::optional<bool> is_padded{};
    std::vector<std::string> first_unknown{};

    bool is_flawless() const { return known == filled && known > 1 && is_distinct; }
};

Candidate judge(const Row& row, char separator, Headings& headings) {
    Candidate candidate{separator, row.number};
    for (const Cell& cell : row.cells) {
        if (&cell != row.cells.data() && !cell.is_quoted && !cell.text.empty()) {
            candidate.is_padded = candidate.is_padded.value_or(true) && cell.text.starts_with(' ');
        }
        const auto text = without_spaces(cell.text);
        if (text.empty() || (text.starts_with('#') && candidate.filled != 0)) {
            continue;
        }
        ++candidate.filled;
        if (headings.knows(text)) {
            ++candidate.known;
            candidate.is_distinct = candidate.is_distinct ||
                                    text.find('.') != std::string_view::npos ||
                                    std::ranges::count(own_columns, lower_case(text)) != 0;
        } else if (candidate.first_unknown.size() < max_spell_checked_cells) {
            candidate.first_unknown.emplace_back(text);
        }
    }
    return candidate;
}

/// False if the text ended before the search did.
bool add_candidates(std::string_view head, bool is_all, char separator, Headings& headings,
                    std::vector<Candidate>& candidates) {
    CsvParser parser(separator, [&](const Row& row) -> SheetOutcome {
        if (auto candidate = judge(row, separator, headings); candidate.filled != 0) {
            candidates.push_back(std::move(candidate));
        }
        return row.number > max_title_rows ? SheetOutcome({row.number, {}, {}}) : std::nullopt;
    });
    // A fault of the text may be that of the wrong separator. With the right one it comes again.
    return parser.feed(head) || (is_all && parser.finish()) || is_all;
}

/// Its headings, misspelt ones included, less its other cells.
std::ptrdiff_t likeness_to_header(const Candidate& row, const Headings& headings) {
    const auto misspelt = std::ranges::count_if(
        row.first_unknown, [&](const std::string& cell) { return headings.nearly_knows(cell); });
    return static_cast<std::ptrdiff_t>(row.known) + 2 * misspelt - std::ssize(row.first_unknown);
}

/// Whether a row above the best one is a header too, though a misspelt or a narrower one. The rows
/// between the two would vanish if it passed for a title.
bool is_earlier_header(const Candidate& row, const Candidate& best, bool is_adjacent,
                       const Headings& headings) {
    if ((is_adjacent && best.is_distinct) || (row.filled == 1 && best.known > 1)) {
        return false;
    }
    return likeness_to_header(row, headings) >= (best.is_flawless() ? 1 : 0);
}

}  // namespace

std::optional<char> take_preamble(std::string_view& head) {
    head = without_byte_order_mark(head);
    const auto line = head.substr(0, head.find_first_of("\r\n"));
    const auto words = trimmed(line, "\"");
    constexpr std::string_view key = "sep=";
    if (words.size() != key.size() + 1 || !equal_ignoring_case(words.substr(0, key.size()), key)) {
        return std::nullopt;
    }
    head.remove_prefix(line.size());
    head.remove_prefix(head.starts_with('\r') ? 1 : 0);
    head.remove_prefix(head.starts_with('\n') ? 1 : 0);
    return words.back();
}

std::optional<HeaderPlace> find_header(std::string_view head, bool is_all,
                                       std::optional<char> separator, Headings& headings) {
    std::vector<Candidate> candidates;
    bool has_seen_enough = true;
    for (const char one : separator ? std::string_view(&*separator, 1) : separators) {
        has_seen_enough =
            add_candidates(head, is_all, one, headings, candidates) && has_seen_enough;
    }
    if (!has_seen_enough) {
        return std::nullopt;
    }
    if (candidates.empty()) {
        return HeaderPlace{separator.value_or(',')};
    }
    // The earliest of the best. Width decides only where nothing is known, and between separators.
    const Candidate best = *std::ranges::max_element(candidates, {}, [](const Candidate& one) {
        return std::tuple(one.known, one.known == 0 ? one.filled : 0, ~one.row, one.filled);
    });
    // A space before a quote ends the search, so there may be no next row.
    const auto next = std::ranges::find_if(candidates, [&](const Candidate& one) {
        return one.separator == best.separator && one.row > best.row && one.is_padded.has_value();
    });
    const bool is_padded = best.is_padded == true && best.filled > 1 &&
                           (next == candidates.end() || next->is_padded == true);
    std::erase_if(candidates, [&](const Candidate& one) {
        return one.separator != best.separator || one.row > best.row;
    });
    for (std::size_t i = 0; i + 1 < candidates.size(); ++i) {
        if (is_earlier_header(candidates[i], best, i + 2 == candidates.size(), headings)) {
            return HeaderPlace{best.separator, candidates[i].row, true};
        }
    }
    return HeaderPlace{best.separator, best.row,
                       best.known != 0 || likeness_to_header(best, headings) >= 0, is_padded};
}

}  // namespace ecsd::cli
