#include "inspector/sort_key.hpp"

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "expressions/typing/references.hpp"

namespace ecsd::inspector {

Result<SortKey> SortKey::find(const Catalog& catalog, std::string_view text, bool is_descending) {
    if (text.starts_with('@')) {
        ECSD_TRY(expressions::find_property(text.substr(1)));
        return SortKey(Form::value, std::string(text), is_descending);
    }
    constexpr std::string_view opening = "len(";
    if (text.starts_with(opening) && text.ends_with(')')) {
        const auto path = text.substr(opening.size(), text.size() - opening.size() - 1);
        ECSD_TRY(expressions::find_length(catalog, path));
        return SortKey(Form::length, std::string(path), is_descending);
    }
    if (const auto* tag = catalog.try_find(text);
        tag != nullptr && tag->kind == ComponentKind::tag) {
        return SortKey(Form::tag, tag->name, is_descending);
    }
    const auto field = expressions::find_value(catalog, text);
    ECSD_TRY(field);
    if (field->node.width != 1) {
        return failure(ErrorCode::invalid_argument, "{} has several numbers; sort by one of them",
                       in_quotes(text));
    }
    return SortKey(Form::value, std::string(text), is_descending);
}

Result<std::optional<SortKey>> SortKey::parse(const Catalog& catalog, std::string_view text) {
    if (text.empty()) {
        return std::optional<SortKey>{};
    }
    const bool is_descending = text.starts_with('-');
    auto key = find(catalog, text.substr(is_descending ? 1 : 0), is_descending);
    ECSD_TRY(key);
    return std::optional{*std::move(key)};
}

std::string SortKey::order() const {
    return value("") + (is_descending_ ? " desc" : " asc");
}

std::string SortKey::comes_before(std::string_view parameter) const {
    const auto own = value("");
    const auto other = value(fmt::format("${}->", parameter));
    // In either direction, NaN follows the other values, and absent ones follow that.
    const auto tier = [](const std::string& key) {
        return fmt::format("if({0} == {0}, 0, if({0} != {0}, 1, 2))", key);
    };
    return fmt::format(
        "({0} < {1} or {2} == {3} and not {1} < {0} and @entity < ${4} or {2} < {3})",
        is_descending_ ? other : own, is_descending_ ? own : other, tier(own), tier(other),
        parameter);
}

std::string SortKey::value(std::string_view through) const {
    switch (form_) {
        case Form::length:
            return fmt::format("len({}{})", through, path_);
        case Form::tag:
            // As with any other key, the first click shows the entities that have it.
            return fmt::format("if({}{}, 0, 1)", through, path_);
        case Form::value:
            break;
    }
    return fmt::format("{}{}", through, path_);
}

}  // namespace ecsd::inspector
