#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "expressions/assignment.hpp"
#include "records/bytes.hpp"
#include "records/filter_spec.hpp"
#include "world/updates/sweep.hpp"

namespace ecsd::records {

/// The assignments of an update, as a record holds them; docs/reference/formats.md gives the
/// encoding.
struct Assignments {
    std::vector<Assignment> list;
    /// As they were written, only to be shown. It views a request or a record.
    std::string_view text;

    void write(ByteWriter& out) const;
    static Assignments read(ByteReader& in);

    /// Whether those that were read may be used in a world with this catalog.
    bool fits(const Catalog& catalog) const;
};

/// What passes `spec` and has every component that the assignments name.
world::Filter update_filter(const world::World& world, const FilterSpec& spec,
                            const Assignments& assignments);

struct Matches {
    world::Runs runs;
    std::uint64_t count = 0;
};

Matches find_matches(const world::World& world, const world::Filter& filter, world::Budget& work);

}  // namespace ecsd::records
