#include "cli/sheet/number_cells.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/import/sheet_damage.hpp"
#include "cli/sheet/cell_text.hpp"

namespace ecsd::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::array currency_signs{"$"sv, "€"sv, "£"sv,  "¥"sv,  "￥"sv, "₩"sv,
                                    "₹"sv, "₽"sv, "R$"sv, "zł"sv, "kr"sv, "CHF"sv};
/// Unlike a point or a comma, these can only group digits.
constexpr std::array group_signs{" "sv, "\u00A0"sv, "\u202F"sv, "'"sv, "\u2019"sv};
constexpr std::array minus_signs{"-"sv, "\u2212"sv};
constexpr std::size_t group_digits = 3;
/// A spreadsheet shows a longer whole number with an exponent.
constexpr std::int64_t shown_digits = 11;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

std::string_view mark_name(char mark) {
    return mark == '.' ? "point" : "comma";
}

template <std::size_t Count>
bool take_any(std::string_view& text, const std::array<std::string_view, Count>& signs) {
    const auto* sign = std::ranges::find_if(signs, [&](auto one) { return text.starts_with(one); });
    text.remove_prefix(sign != signs.end() ? sign->size() : 0);
    return sign != signs.end();
}

/// A number's parts, as far as they do not depend on the decimal mark.
struct Spelling {
    bool is_negative = false;
    /// Digits, points and commas, and a space for each of the `group_signs`.
    std::string_view digits;
    std::string_view exponent;
};

std::optional<Spelling> take_apart(std::string_view cell, std::string& digits) {
    Spelling number;
    if (!is_digit(cell.front()) && !cell.starts_with('+')) {
        number.is_negative = take_any(cell, minus_signs);
        if (take_any(cell, currency_signs)) {
            cell = without_spaces(cell);
            number.is_negative = number.is_negative || take_any(cell, minus_signs);
        }
    } else if (cell.starts_with('+')) {
        cell.remove_prefix(1);
    }
    digits.clear();
    while (!cell.empty()) {
        const auto* end =
            std::ranges::find_if(cell, [](char c) { return !is_digit(c) && c != '.' && c != ','; });
        digits.append(cell.begin(), end);
        cell = {end, cell.end()};
        auto rest = cell;
        if (rest.empty() || !take_any(rest, group_signs) || rest.empty() || !is_digit(rest[0])) {
            break;
        }
        digits += ' ';
        cell = rest;
    }
    number.digits = digits;
    if (cell.starts_with('e') || cell.starts_with('E')) {
        number.exponent = cell;
    } else if (!cell.empty() && std::ranges::count(currency_signs, without_spaces(cell)) == 0) {
        return std::nullopt;
    }
    return std::ranges::any_of(digits, is_digit) ? std::optional(number) : std::nullopt;
}

/// `1,234,567`, with one sign throughout.
bool is_grouped(std::string_view whole) {
    const auto first = whole.size() % (group_digits + 1);
    if (first == 0 || first == whole.size() || whole.front() == '0') {
        return false;
    }
    for (std::size_t i = 0; i < whole.size(); ++i) {
        const bool is_sign = i % (group_digits + 1) == first;
        if (is_digit(whole[i]) == is_sign || (is_sign && whole[i] != whole[first])) {
            return false;
        }
    }
    return true;
}

bool reads_with(const Spelling& number, char mark) {
    const auto whole = number.digits.substr(0, number.digits.find(mark));
    const auto fraction = number.digits.substr(std::min(whole.size() + 1, number.digits.size()));
    return std::ranges::all_of(fraction, is_digit) &&
           (std::ranges::all_of(whole, is_digit) || (number.exponent.empty() && is_grouped(whole)));
}

}  // namespace

NumberCells::NumberCells(std::optional<char> given_mark, bool presumes_point)
    : mark_(given_mark), groups_digits_(given_mark.has_value()), presumes_point_(presumes_point) {}

Result<std::string_view> NumberCells::respell(std::string_view cell, bool is_integer,
                                              CellPlace place) {
    const bool is_weighed = presumes_point_ && !mark_ && !is_integer;
    if (const auto digits = cell.substr(cell.starts_with('-') ? 1 : 0);
        std::ranges::all_of(digits, is_digit)) {
        if (is_weighed) {
            weigh_whole_number(digits, place.column);
        }
        return cell;
    }
    const auto number = take_apart(cell, text_);
    const bool with_point = number && reads_with(*number, '.');
    const bool with_comma = number && reads_with(*number, ',');
    if (!with_point && !with_comma) {
        return cell;
    }
    char mark = with_point ? '.' : ',';
    if (with_point != with_comma) {
        ECSD_TRY(learn(mark, text_.find(other_mark(mark)) != std::string::npos, cell, place));
    } else if (const auto written = text_.find_first_of(".,"); written != std::string::npos) {
        mark = choose_mark(text_[written], is_integer, cell, place);
        if (is_weighed) {
            weigh_marked_number(cell, mark, place);
        }
    }
    std::erase_if(text_, [&](char c) { return c == ' ' || c == other_mark(mark); });
    std::ranges::replace(text_, mark, '.');
    text_.insert(0, number->is_negative ? 1 : 0, '-');
    return std::string_view(text_.append(number->exponent));
}

NumberCells::Grouping& NumberCells::grouping_of(std::size_t column) {
    groupings_.resize(std::max(groupings_.size(), column + 1));
    return groupings_[column];
}

// A single digit is as likely beside 1.525 as beside 1525.
void NumberCells::weigh_whole_number(std::string_view digits, std::size_t column) {
    Grouping& grouping = grouping_of(column);
    grouping.is_likely |= digits.size() > 1;
    grouping.is_ruled_out |= digits.size() > group_digits;
}

void NumberCells::weigh_marked_number(std::string_view cell, char mark, CellPlace place) {
    Grouping& grouping = grouping_of(place.column);
    if (!grouping.first) {
        grouping.first = Guess{std::string(cell), place, mark, false};
    }
    grouping.is_likely |=
        text_.ends_with('0') ||
        std::ranges::any_of(currency_signs, [&](auto sign) { return cell.ends_with(sign); });
}

Result<void> NumberCells::learn(char mark, bool is_grouped, std::string_view cell,
                                CellPlace place) {
    if (!mark_) {
        mark_ = mark;
        seen_at_ = place;
    } else if (*mark_ != mark) {
        const auto witness =
            seen_at_ ? fmt::format("cell {}{}", column_letters(seen_at_->column), seen_at_->row)
                     : "--decimal";
        return failure(ErrorCode::invalid_argument,
                       "{} needs a decimal {}, but by {} this sheet has a decimal {}",
                       in_quotes(cell), mark_name(mark), witness, mark_name(*mark_));
    }
    groups_digits_ = groups_digits_ || is_grouped;
    return {};
}

char NumberCells::choose_mark(char written, bool is_integer, std::string_view cell,
                              CellPlace place) {
    const bool is_fraction = mark_ == written && !text_.ends_with("000");
    if (mark_ && (groups_digits_ || is_fraction)) {
        return *mark_;
    }
    const char mark = is_integer ? other_mark(written) : written;
    auto& first = guesses_.at((is_integer ? 2U : 0U) + (written == '.' ? 1U : 0U));
    if (!first) {
        first = Guess{std::string(cell), place, mark, is_integer};
    }
    return mark;
}

SheetOutcome NumberCells::finish() const {
    std::vector<Guess> doubts;
    const auto mark = !mark_ && presumes_point_ ? std::optional('.') : mark_;
    for (const auto& guess : guesses_) {
        if (guess && (guess->decimal_mark != mark || (guess->is_grouped && !groups_digits_))) {
            doubts.push_back(*guess);
        }
    }
    for (const Grouping& grouping : groupings_) {
        if (!mark_ && grouping.first && grouping.is_likely && !grouping.is_ruled_out) {
            doubts.push_back(*grouping.first);
        }
    }
    if (doubts.empty()) {
        return std::nullopt;
    }
    const Guess& first = *std::ranges::min_element(doubts, {}, [](const Guess& guess) {
        return std::pair(guess.place.row, guess.place.column);
    });
    const char written = first.is_grouped ? other_mark(first.decimal_mark) : first.decimal_mark;
    return SheetFault{first.place.row, first.place.column,
                      failure(ErrorCode::invalid_argument,
                              "{} is ambiguous. Pass --decimal {} if its {} groups thousands, or "
                              "--decimal {} if it starts a fraction",
                              in_quotes(first.cell), mark_name(other_mark(written)),
                              mark_name(written), mark_name(written))};
}

bool hides_digits(std::string_view number) {
    const auto* letter = std::ranges::find_if(number, [](char c) { return c == 'e' || c == 'E'; });
    if (letter == number.end()) {
        return false;
    }
    const auto digits = trimmed({number.begin(), letter}, "-");
    const std::string_view exponent(letter + 1, number.end());
    const bool is_signed = exponent.starts_with('+');
    std::int32_t power = 0;
    if (!parse_whole(exponent.substr(is_signed ? 1 : 0), power) || trimmed(digits, "0.").empty()) {
        return false;
    }
    const auto length = std::ssize(digits.substr(0, digits.find('.'))) + power;
    const bool is_padded = length > std::ranges::count_if(digits, is_digit);
    return (is_padded && (is_signed || length > shown_digits)) ||
           std::cmp_greater(length, spreadsheet_digits);
}

std::string_view number_advice(std::string_view cell) {
    if (cell.ends_with('%')) {
        return ". 50% could mean 50 or 0.5, so give the column a plain number format";
    }
    if (cell.starts_with('=')) {
        return ". Save the formula's result in its place";
    }
    if (cell.starts_with('(') && cell.ends_with(')')) {
        return ". Give the column a format that shows a minus sign";
    }
    const auto joint = cell.find_first_of("-/:", 1);
    if (std::ranges::any_of(cell, is_digit) &&
        (joint != std::string_view::npos || std::ranges::count(cell, '.') == 2 ||
         cell.find(". ") != std::string_view::npos)) {
        return ". If the spreadsheet made a date or a time of it, give the column a number format "
               "and type it again";
    }
    return "";
}

}  // namespace ecsd::cli
