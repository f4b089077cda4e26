#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/parameter.hpp>

#include "query/vocabulary.hpp"
#include "records/bytes.hpp"
#include "records/formulas/filter_spec.hpp"
#include "world/transaction/sweep.hpp"

namespace ecsd::records {

/// The assignments of an update, as a record holds them; docs/reference/formats.md gives the
/// encoding.
struct Assignments {
    query::Expression trees;
    /// These two are only to be shown. They view a request, or a record and its reader.
    std::string_view text;
    /// For the update's filter too.
    std::span<const Parameter> parameters{};

    void write(ByteWriter& out) const;
    /// It keeps the parameters in `room`.
    static Assignments read(ByteReader& in, FormulaForm form, Parameters& room);
    /// Moves `in` past the parameters, which follow the text. It allocates nothing.
    static void skip_parameters(ByteReader& in);
};

/// The entities that pass a filter, and have every component that some assignments need.
struct Matches {
    world::Runs runs;
    std::uint64_t count = 0;

    static Matches of(query::Filter filter, query::Nodes assignments, const world::World& world,
                      world::Budget& work);

    std::vector<Entity> entities(const world::World& world) const;
};

/// The filter that `Matches::of` uses.
query::Filter narrowed_for(query::Nodes assignments, query::Filter filter);

}  // namespace ecsd::records
