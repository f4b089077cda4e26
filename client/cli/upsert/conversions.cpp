#include "cli/upsert/conversions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/import/sheet_damage.hpp"
#include "json/value_writer.hpp"

namespace ecsd::cli {
namespace {

using namespace std::string_view_literals;

constexpr auto digit_signs = "0123456789"sv;
/// No longer text is read as a date.
constexpr std::size_t max_date_bytes = 40;
constexpr std::array month_names{"january"sv,   "february"sv, "march"sv,    "april"sv,
                                 "may"sv,       "june"sv,     "july"sv,     "august"sv,
                                 "september"sv, "october"sv,  "november"sv, "december"sv};

std::string text_without(std::string_view text, std::string_view signs) {
    std::string rest(text);
    std::erase_if(rest, [&](char c) { return signs.find(c) != std::string_view::npos; });
    return rest;
}

struct Decimal {
    double value;
    /// Without the zeros at either end.
    int digits;

    int exponent() const { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }
};

std::optional<Decimal> decimal_of(std::string_view text) {
    double value = 0;
    if (!parse_whole(text, value) || !std::isfinite(value)) {
        return std::nullopt;
    }
    const auto digits = text_without(text.substr(0, text.find_first_of("eE")), "-.");
    return Decimal{value, static_cast<int>(trimmed(digits, "0").size())};
}

/// The fewest that a spreadsheet saves: Excel's General format is 11 characters wide, and shows 6
/// digits before an exponent.
int digits_shown_of(Decimal number) {
    return number.exponent() > 10 ? 6 : std::clamp(10 + number.exponent(), 6, 10);
}

bool is_cut_from(Decimal old, Decimal number, int least_digits) {
    const int kept = std::max(number.digits, least_digits);
    if (kept >= old.digits || kept > int{spreadsheet_digits}) {
        return false;
    }
    // Digits that are not shown are rounded, but those that are not stored may be cut off.
    const double units = kept == int{spreadsheet_digits} ? 1.5 : 0.501;
    return std::abs(old.value - number.value) <= units * std::pow(10.0, old.exponent() + 1 - kept);
}

std::string scalar_text(const Field& scalar, ValueBytes bytes) {
    return std::string(trimmed(json_text(scalar, bytes.data()), "\""));
}

/// As in `007` or `1.50`, which a spreadsheet would not have written.
bool has_idle_zeros(std::string_view number) {
    return (number.starts_with('0') && number.find_first_of(digit_signs, 1) == 1) ||
           (number.ends_with('0') && number.find('.') != std::string_view::npos);
}

bool is_same_number(std::string_view old_text, std::string_view text) {
    const auto has_sign = [](std::string_view one) { return one.find_first_of("%$") != one.npos; };
    if (has_sign(old_text) != has_sign(text) || (has_idle_zeros(text) && !has_sign(text)) ||
        trimmed(text) != text) {
        return false;
    }
    // A comma may group digits or start a fraction.
    return std::ranges::any_of(std::array{' ', '.'}, [&](char comma) {
        const auto read = [&](std::string_view one) {
            std::string plain(one);
            std::ranges::replace(plain, ',', comma);
            const bool is_debt = one.starts_with('(') && one.ends_with(')');
            return decimal_of((is_debt ? "-" : "") +
                              text_without(plain, is_debt ? " %$()" : " %$"));
        };
        const auto old = read(old_text);
        const auto number = read(text);
        return old && number && number->digits <= int{spreadsheet_digits} &&
               (old->value == number->value ||
                (old->value != 0 && is_cut_from(*old, *number, digits_shown_of(*old))));
    });
}

/// The numbers of a date or a time, with years in two digits and hours up to 23. None if it has any
/// other word.
std::vector<unsigned> date_parts(std::string_view text) {
    std::vector<unsigned> parts;
    const auto lower = lower_case(text);
    for (auto word : split(lower, "-/.:, ")) {
        const auto letters = word.substr(0, word.find_first_of(digit_signs));
        word.remove_prefix(letters.size());
        const auto* month = std::ranges::find_if(month_names, [&](std::string_view name) {
            return letters.size() >= 3 && name.starts_with(letters);
        });
        if (month != month_names.end()) {
            parts.push_back(static_cast<unsigned>(month - month_names.begin()) + 1);
        } else if ((letters == "am" || letters == "pm") && !parts.empty()) {
            // The hour follows the three parts of a date, if there is one.
            auto& hour = parts[parts.size() > 3 ? 3 : 0];
            hour = hour % 12 + (letters == "pm" ? 12 : 0);
        } else if (!letters.empty()) {
            return {};
        }
        if (unsigned number = 0; word.size() <= 4 && parse_whole(word, number)) {
            parts.push_back(number % 100);
        } else if (!word.empty()) {
            return {};
        }
    }
    std::ranges::sort(parts);
    return parts;
}

bool is_same_date(std::string_view old_text, std::string_view text) {
    if (std::max(old_text.size(), text.size()) > max_date_bytes || decimal_of(text)) {
        return false;
    }
    const auto old = date_parts(old_text);
    const auto parts = date_parts(text);
    // Whoever edits a date keeps its form. A spreadsheet may add a year or the seconds.
    const bool keeps_form = old_text.size() == text.size() &&
                            text_without(old_text, digit_signs) == text_without(text, digit_signs);
    const bool is_extended = text.starts_with(old_text) && text.size() < old_text.size() + 3;
    return old.size() >= 2 && parts.size() <= old.size() + 1 && !keeps_form && !is_extended &&
           std::ranges::includes(parts, old);
}

bool looks_converted(std::string_view old, std::string_view text) {
    constexpr auto dropped = "\0\t\r\n"sv;
    const bool is_bool = text == "TRUE" || text == "FALSE";
    const bool loses_controls = old.find_first_of(dropped.substr(0, 3)) != old.npos &&
                                text.size() <= old.size() &&
                                text_without(old, dropped) == text_without(text, dropped);
    return (is_bool && equal_ignoring_case(trimmed(old), text)) || loses_controls ||
           is_same_number(old, text) || is_same_date(old, text);
}

Error converted(std::string_view old, std::string_view text) {
    return failure(ErrorCode::invalid_argument,
                   "{} looks like what a spreadsheet makes of {}, which the entity has. Format the "
                   "column as text, and enter it again. {}",
                   in_quotes(text), in_quotes(old), verbatim_advice);
}

}  // namespace

bool looks_rounded(const Field& scalar, ValueBytes old, ValueBytes value) {
    if (as_text(old) == as_text(value) || (!is_float(scalar.type) && old.size() < sizeof(double))) {
        return false;
    }
    const auto had = decimal_of(scalar_text(scalar, old));
    const auto number = decimal_of(scalar_text(scalar, value));
    return had && number && had->value != 0 &&
           is_cut_from(*had, *number,
                       is_float(scalar.type) ? digits_shown_of(*had) : int{spreadsheet_digits});
}

Result<void> check_unrounded(const Field& scalar, ValueBytes old, ValueBytes value) {
    if (looks_rounded(scalar, old, value)) {
        return converted(scalar_text(scalar, old), scalar_text(scalar, value));
    }
    return {};
}

Result<void> check_unconverted(std::string_view old, std::string_view text) {
    if (old != text && looks_converted(old, text)) {
        return converted(old, text);
    }
    return {};
}

}  // namespace ecsd::cli
