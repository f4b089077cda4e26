#include "sheet/text_guard.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace ecsd {
namespace {

constexpr char guard = '\'';
constexpr std::string_view cell_breaks = ";\t\r\n";
/// East Asian editions of Excel take the wide forms too.
constexpr std::array<std::string_view, 8> formula_signs{"=",      "+",      "-",      "@",
                                                        "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};

/// Without what a spreadsheet may drop from the start of a cell.
std::string_view without_padding(std::string_view text) {
    const auto is_padding = [](char c) {
        const bool is_blank = static_cast<unsigned char>(c) <= ' ';
        return c == guard || c == '"' ||
               (is_blank && cell_breaks.find(c) == std::string_view::npos);
    };
    return {std::ranges::find_if_not(text, is_padding), text.end()};
}

bool starts_formula(std::string_view text) {
    text = without_padding(text);
    return std::ranges::any_of(formula_signs, [&](auto sign) { return text.starts_with(sign); });
}

/// A guard in front of `rest` never changes the answer, which is what lets it be taken off again.
bool needs_guard(std::string_view rest, bool is_start) {
    if (!is_start) {
        return starts_formula(rest);
    }
    const auto bare = without_padding(rest);
    return starts_formula(bare) || bare.starts_with('\t') || bare.starts_with('\r') ||
           rest.find_first_not_of(guard) == std::string_view::npos;
}

/// Calls `visit(piece, needs_guard)` for the text up to and with each break, and for the rest.
template <class Visit>
void for_each_piece(std::string_view text, Visit visit) {
    bool is_start = true;
    do {
        const auto end = std::min(text.find_first_of(cell_breaks), text.size() - 1) + 1;
        const auto piece = text.substr(0, end);
        visit(piece, needs_guard(text, is_start));
        text.remove_prefix(piece.size());
        is_start = false;
    } while (!text.empty());
}

}  // namespace

std::string guarded_text(std::string_view text) {
    std::string cell;
    for_each_piece(text, [&](std::string_view piece, bool is_guarded) {
        cell.append(is_guarded ? 1 : 0, guard);
        cell += piece;
    });
    return cell;
}

std::string_view unguarded_text(std::string_view cell, std::string& scratch) {
    if (cell.find(guard) == std::string_view::npos) {
        return cell;
    }
    scratch.clear();
    for_each_piece(cell, [&](std::string_view piece, bool is_guarded) {
        scratch += piece.substr(is_guarded && piece.starts_with(guard) ? 1 : 0);
    });
    return scratch;
}

std::string guarded_json(std::string_view json) {
    std::string cell;
    for_each_piece(json, [&](std::string_view piece, bool is_guarded) {
        // Of the breaks, compact JSON has only the semicolon, and only inside a string.
        if (is_guarded && cell.ends_with(';')) {
            cell.pop_back();
            cell += "\\u003b";
        }
        cell += piece;
    });
    return cell;
}

}  // namespace ecsd
