#pragma once

#include <string_view>

#include <ecsd/result.hpp>

#include "expressions/expression.hpp"
#include "expressions/typing/sort.hpp"
#include "spelling/component_path.hpp"
#include "types/catalog.hpp"

// From the names in an expression to what they stand for.

namespace ecsd::expressions {

/// One value of an entity.
struct Reference {
    /// A `read` with no operand, in the type that holds the value.
    Node node;
    Sort sort;
};

/// A field of a struct or a document, a struct of numbers of one type, or a text.
Result<Reference> find_value(const Catalog& catalog, std::string_view path);

/// Of a collection, or of a vector in a document.
Result<Reference> find_length(const Catalog& catalog, std::string_view path);

/// `@entity`, `@name` or `@ttl`, without the `@`.
Result<Reference> find_property(std::string_view name);

/// The collection that a path starts with, and what follows it and its vector's name.
Result<ComponentPath> find_collection(const Catalog& catalog, std::string_view path);

/// A collection's element or, with a path, a field within it.
Result<Reference> find_in_element(const Component& collection, std::string_view path);

}  // namespace ecsd::expressions
