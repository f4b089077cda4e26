#pragma once

#include <cstdint>
#include <string_view>

#include "query/filter.hpp"
#include "query/vocabulary.hpp"
#include "records/bytes.hpp"

namespace ecsd::records {

using query::ComponentList;

/// Which format version wrote an update's formulas.
enum class FormulaForm : std::uint8_t { version_1, trees };

/// A filter with its names resolved. Unlike a `query::Filter` it belongs to no world, and so can be
/// stored; docs/reference/formats.md gives the encoding.
struct FilterSpec {
    ComponentList all_of;
    ComponentList none_of;
    /// Empty if there is none.
    query::Expression condition;
    /// The condition as it was written, only to be shown. It views a request or a record.
    std::string_view text;

    query::Filter in(const world::World& world, world::WorldTime now = {}) const&;
    query::Filter in(const world::World& world, world::WorldTime now = {}) &&;

    void write(ByteWriter& out) const;
    static FilterSpec read(ByteReader& in, FormulaForm form);

    /// Whether one that was read may be used in a world with this catalog.
    bool fits(const Catalog& catalog) const;
};

}  // namespace ecsd::records
