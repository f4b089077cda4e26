#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <ecsd/result.hpp>

#include "cli/import/import_plan.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// A field or text with `ecsd_unique`, by which rows find their entities. It points into a catalog.
struct UpsertKey {
    const Component* component;
    const Rule* rule;

    /// Nothing if the row leaves it out, or has a value that entities may share. A handle is as the
    /// file wrote it.
    std::optional<ValueBytes> given_by(const ImportPlan& plan, std::uint32_t row) const;

    /// As `Column` takes it: `id` for `Item.id`, and empty for a text.
    std::string_view field_path() const;
};

/// `text` is a field, a text, or a struct that has one key.
Result<UpsertKey> find_key(const Catalog& catalog, std::string_view text);

}  // namespace ecsd::cli
