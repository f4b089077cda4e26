#pragma once

#include <functional>
#include <span>
#include <string_view>

#include <ecsd/result.hpp>

#include "json/value_writer.hpp"
#include "notation/entity_listing.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::cli {

struct SheetChoices {
    /// The components that come first, and get columns even if no entity has them. Names that the
    /// listing does not know are passed over.
    std::span<const std::string_view> leading{};
    /// A handle in a field that fails this is written as null.
    HandleFilter keep{};
    /// Asked after each row.
    std::function<bool()> goes_on = [] { return true; };
};

/// Writes the header, and a row for each entity. After an error it has written nothing.
Result<void> write_entity_sheet(const EntityListing& listing, const SheetChoices& choices,
                                CsvWriter& out);

}  // namespace ecsd::cli
