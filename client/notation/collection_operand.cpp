#include "notation/collection_operand.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "notation/json_operand.hpp"
#include "notation/operand_text.hpp"
#include "types/named_type.hpp"

namespace ecsd::cli {
namespace {

/// What stands between the brackets.
Result<std::string_view> subscript_of(std::string_view text) {
    const auto open = text.find('[');
    if (text.find(']') == std::string_view::npos) {
        return failure(ErrorCode::invalid_argument, "{} lacks its ]; write a range with no spaces",
                       in_quotes(text));
    }
    if (text.find(']') != text.size() - 1) {
        return failure(ErrorCode::invalid_argument,
                       "{} must end with its index, since an element is read and set whole",
                       in_quotes(text));
    }
    return text.substr(open + 1, text.size() - open - 2);
}

Result<std::int64_t> parse_place(std::string_view text) {
    return parse_integer("an index", text, INT32_MIN, INT32_MAX);
}

Result<void> append_element(JsonValue json, const Component& collection, ValueReader& reader,
                            std::vector<std::byte>& elements) {
    const auto size = collection.element.size();
    elements.resize(elements.size() + size);
    return reader.read(json, collection, collection.element, std::span(elements).last(size));
}

}  // namespace

Result<void> check_only_field(const ComponentPath& named) {
    const std::array<std::string_view, 1> field{named.component->element.name};
    if (named.path.empty() || equal_ignoring_case(named.path, field[0])) {
        return {};
    }
    if (named.component->is(CollectionKind::array_ring) &&
        equal_ignoring_case(named.path, "capacity")) {
        return failure(ErrorCode::invalid_argument,
                       R"(a ring's length is set with its elements: {}='{{"{}":[],"capacity":8}}')",
                       named.component->name, field[0]);
    }
    return failure(ErrorCode::invalid_argument, "{} has no field {} (its field: {}).{}",
                   named.component->name, in_quotes(named.path), field[0],
                   suggestion(named.path, field));
}

Result<const Component*> parse_collection(std::string_view text, const Catalog& catalog) {
    const auto named = split_component_path(catalog, text);
    ECSD_TRY(named);
    if (named->component->kind != ComponentKind::collection) {
        return failure(ErrorCode::invalid_argument, "{} is {}, not a collection",
                       named->component->name, kind_phrase(named->component->kind));
    }
    ECSD_TRY(check_only_field(*named));
    return named->component;
}

Result<std::int64_t> parse_index(std::string_view text) {
    const auto subscript = subscript_of(text);
    ECSD_TRY(subscript);
    return parse_place(*subscript);
}

Result<ElementRange> parse_range(std::string_view text, const Catalog& catalog) {
    const auto collection = parse_collection(text.substr(0, text.find('[')), catalog);
    ECSD_TRY(collection);
    const auto subscript = subscript_of(text);
    ECSD_TRY(subscript);
    const auto colon = subscript->find(':');
    const auto first = parse_place(colon == 0 ? "0" : subscript->substr(0, colon));
    ECSD_TRY(first);
    if (colon == std::string_view::npos) {
        return ElementRange{**collection, *first, 1};
    }
    if (subscript->ends_with(':')) {
        return ElementRange{**collection, *first};
    }
    const auto end = parse_place(subscript->substr(colon + 1));
    ECSD_TRY(end);
    if ((*first < 0) != (*end < 0)) {
        return failure(ErrorCode::invalid_argument,
                       "the ends of {} must count from the same side, as in [1:3] or [-3:-1]",
                       in_quotes(text));
    }
    return ElementRange{**collection, *first, std::max(*end, *first) - *first};
}

Result<void> append_elements(std::string_view text, const Component& collection,
                             ValueReader& reader, std::vector<std::byte>& elements) {
    const auto tape = text.starts_with('[')
                          ? parse_json_operand(text, collection.name)
                          : parse_field_operand(text, collection.element, collection.name);
    ECSD_TRY(tape);
    if (tape->root().kind() != JsonKind::array) {
        return append_element(tape->root(), collection, reader, elements);
    }
    for (const auto element : tape->root()) {
        ECSD_TRY(append_element(element, collection, reader, elements));
    }
    return {};
}

Result<std::vector<std::byte>> parse_element(std::string_view text, const Component& collection,
                                             ValueReader& reader) {
    std::vector<std::byte> element;
    ECSD_TRY(append_elements(text, collection, reader, element));
    if (element.size() != collection.element.size()) {
        return failure(ErrorCode::invalid_argument, "expected one element of {}, not {}",
                       collection.name, in_quotes(text));
    }
    return element;
}

}  // namespace ecsd::cli
