#include "cli/sheet/cell_text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::array true_words{"WAHR"sv,   "VRAI"sv,       "VERDADERO"sv, "VERO"sv,  "WAAR"sv,
                                "PRAWDA"sv, "VERDADEIRO"sv, "PRAVDA"sv,    "SANT"sv,  "SAND"sv,
                                "SANN"sv,   "TOSI"sv,       "IGAZ"sv,      "DOĞRU"sv, "ИСТИНА"sv};
constexpr std::array false_words{"FALSCH"sv,  "FAUX"sv,     "FALSO"sv, "ONWAAR"sv, "FAŁSZ"sv,
                                 "FALSKT"sv,  "NEPRAVDA"sv, "FALSK"sv, "USANN"sv,  "HAMIS"sv,
                                 "EPÄTOSI"sv, "YANLIŞ"sv,   "ЛОЖЬ"sv};
constexpr std::array total_labels{"total"sv,   "totals"sv, "subtotal"sv, "grand total"sv,
                                  "sum"sv,     "summe"sv,  "gesamt"sv,   "gesamtergebnis"sv,
                                  "somme"sv,   "totale"sv, "totaal"sv,   "suma"sv,
                                  "average"sv, "Итого"sv,  "合計"sv,     "合计"sv};
/// Those that do not end in `!` or `?`.
constexpr std::array plain_error_values{"#N/A"sv, "#NV"sv, "#N/D"sv, "#N/B"sv, "#Н/Д"sv};

template <std::size_t Count>
bool is_one_of(const std::array<std::string_view, Count>& words, std::string_view word) {
    return std::ranges::any_of(words, [&](auto known) { return equal_ignoring_case(known, word); });
}

bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace

std::string_view without_spaces(std::string_view cell) {
    static constexpr std::array spaces{" "sv, "\t"sv, "\r"sv, "\n"sv, "\u00A0"sv, "\u202F"sv};
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    for (auto size = cell.size() + 1; cell.size() < size && !cell.empty();) {
        if (is_visible(cell.front()) && is_visible(cell.back())) {
            break;
        }
        size = cell.size();
        for (const auto space : spaces) {
            cell.remove_prefix(cell.starts_with(space) ? space.size() : 0);
            cell.remove_suffix(cell.ends_with(space) ? space.size() : 0);
        }
    }
    return cell;
}

std::optional<bool> foreign_boolean(std::string_view word) {
    if (is_one_of(true_words, word)) {
        return true;
    }
    return is_one_of(false_words, word) ? std::optional(false) : std::nullopt;
}

bool is_error_value(std::string_view cell) {
    if (!cell.starts_with('#')) {
        return (cell.starts_with("Err:5") && is_digits(cell.substr(4))) ||
               (cell.starts_with("Fehler:5") && is_digits(cell.substr(7)));
    }
    const bool is_shouted = cell.find_first_of("!?") == cell.size() - 1 && cell.size() > 4 &&
                            cell.find_first_of("abcdefghijklmnopqrstuvwxyz ") == std::string::npos;
    return is_shouted || std::ranges::count(plain_error_values, cell) != 0 ||
           (cell.size() > 2 && trimmed(cell, "#").empty());
}

bool is_shortened_number(std::string_view cell) {
    if (!is_digits(cell.substr(0, 1))) {
        return false;
    }
    const auto exponent = cell.find("E+");
    return exponent != std::string_view::npos && cell.find_first_of(".,E") == 1 &&
           (exponent == 1 || is_digits(cell.substr(2, exponent - 2))) &&
           is_digits(cell.substr(exponent + 2));
}

bool is_total_label(std::string_view cell) {
    return is_one_of(total_labels, trimmed(cell, ": "));
}

Result<std::chrono::microseconds> parse_clock_duration(std::string_view cell) {
    const auto parts = split(cell, ":");
    if (parts.size() == 2 && std::ranges::all_of(parts, is_digits)) {
        return failure(ErrorCode::invalid_argument,
                       "{0} could be {1}h{2}m or {1}m{2}s. Write one of those", in_quotes(cell),
                       parts[0], parts[1]);
    }
    const auto is_sixtieths = [](std::string_view part) {
        return part.size() == 2 && is_digits(part) && part < "60";
    };
    if (parts.size() == 3 && is_digits(parts[0]) && is_sixtieths(parts[1])) {
        const auto seconds = parts[2].substr(0, parts[2].find_first_of(".,"));
        const auto fraction = seconds == parts[2] ? "0" : parts[2].substr(seconds.size() + 1);
        if (is_sixtieths(seconds) && is_digits(fraction)) {
            return parse_duration(
                fmt::format("{}h{}m{}.{}s", parts[0], parts[1], seconds, fraction));
        }
    }
    return failure(ErrorCode::invalid_argument, "{} is not a duration such as 5m or 0:05:00",
                   in_quotes(cell));
}

}  // namespace ecsd::cli
