#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/result.hpp>

#include "types/catalog.hpp"

namespace ecsd::inspector {

/// One value of an entity that the table is sorted by.
class SortKey {
public:
    /// `text` is `@entity`, `@name`, `@ttl`, a field, a tag, or `len(...)` of a collection or of a
    /// document's vector. Anything else is refused, so an order names only what the catalog has.
    static Result<SortKey> find(const Catalog& catalog, std::string_view text, bool is_descending);

    /// The same with `-` in front to descend. None if `text` is empty.
    static Result<std::optional<SortKey>> parse(const Catalog& catalog, std::string_view text);

    /// For `QueryOptions::order_by`.
    std::string order() const;

    /// A test for the entities that this order puts before the one in a parameter.
    std::string comes_before(std::string_view parameter) const;

private:
    enum class Form : std::uint8_t { value, length, tag };

    SortKey(Form form, std::string path, bool is_descending)
        : form_(form), path_(std::move(path)), is_descending_(is_descending) {}

    /// `through` is empty, or as in `$other->`.
    std::string value(std::string_view through) const;

    Form form_;
    std::string path_;
    bool is_descending_;
};

}  // namespace ecsd::inspector
