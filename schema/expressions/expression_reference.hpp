#pragma once

#include <string_view>

#include "expressions/expression.hpp"
#include "expressions/expression_lexer.hpp"
#include "types/component_path.hpp"

// From the names in an expression to what they stand for.

namespace ecsd {

/// A field that holds one number or handle, or a length. Its name is the whole path.
struct Reference {
    ComponentId component;
    Field field;
    bool is_length = false;

    Operand operand() const {
        const auto type = field.type == FieldType::handle ? FieldType::uint64 : field.type;
        return {component, field.offset, type, is_length};
    }
};

/// A struct's field, or a collection's length.
Result<Reference> find_reference(const Catalog& catalog, const Token& token);

/// The collection that a word starts with, and what follows it and its vector's name.
Result<ComponentPath> find_collection(const Catalog& catalog, const Token& token);

/// A collection's element or, with a path, a field within it.
Result<Reference> find_in_element(const Component& collection, std::string_view path);

/// The text component that a word names, with or without its string's name; or null.
const Component* find_text(const Catalog& catalog, const Token& token);

}  // namespace ecsd
