#pragma once

#include <optional>
#include <string_view>

#include <ecsd/small_list.hpp>

#include "records/bytes.hpp"
#include "world/filters/filter.hpp"

namespace ecsd::records {

using ComponentList = SmallList<ComponentId, 8>;

/// A filter with its names resolved. Unlike a `world::Filter` it belongs to no world, and so can be
/// stored; docs/reference/formats.md gives the encoding.
struct FilterSpec {
    ComponentList all_of;
    ComponentList none_of;
    std::optional<Condition> condition;
    /// The condition as it was written, only to be shown. It views a request or a record.
    std::string_view text;

    world::Filter in(const world::World& world) const;

    void write(ByteWriter& out) const;
    static FilterSpec read(ByteReader& in);

    /// Whether one that was read may be used in a world with this catalog.
    bool fits(const Catalog& catalog) const;
};

void write_operand(ByteWriter& out, const Operand& operand);
Operand read_operand(ByteReader& in);

/// Whether an operand that was read is a number within a struct component.
bool is_struct_field(const Catalog& catalog, const Operand& operand);

}  // namespace ecsd::records
