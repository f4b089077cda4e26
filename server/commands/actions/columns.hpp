#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ecsd/small_list.hpp>

#include "commands/actions/references.hpp"
#include "commands/context.hpp"
#include "records/scratch.hpp"
#include "values/component_value.hpp"

namespace ecsd::commands {

/// A command's columns, on their way to becoming `world::Values`. Bytes that need no normalising
/// are used where they lie in the frame.
class Columns {
public:
    using WireColumns = flatbuffers::Vector<flatbuffers::Offset<wire::Column>>;

    Columns(Context& context, Use use)
        : context_(context), use_(use), scratch_(context.world.memory()) {}

    Result<void> add(const WireColumns* columns);
    Result<void> add(const wire::Column* column);

    /// For an edit: a column of a collection, where no offsets mean one element for each entity.
    Result<void> add_elements(const wire::Column* column);

    /// A template's values, which must outlive this, and the columns that are written over them.
    Result<void> add_over(std::span<const OwnedValue> initial, const WireColumns* columns);

    /// The components of which a field is written before any whole value is.
    std::span<const ComponentId> prerequisites() const noexcept { return prerequisites_; }

    /// Whether they say the same for every entity.
    bool all_uniform() const noexcept;

    /// Checks that each column fits `count` entities, and normalises it.
    Result<void> fit(std::size_t count);

    /// Then: the entities that would get more elements than a `fixed_list` holds, and why the first
    /// of them is refused.
    std::vector<std::uint32_t> overflowing(std::size_t count, Error& why) const;

    /// Leaves out the values of some entities.
    void drop(records::Places places);

    std::span<const world::Values> values() const noexcept { return values_; }
    /// Such as `Health` or `Health.hp`, for one of `values()`.
    std::string label(std::size_t index) const;
    records::Scratch& scratch() noexcept { return scratch_; }

private:
    Result<void> fit_structs(world::Values& values, const Field& field, std::size_t count);
    Result<void> fit_variable(world::Values& values, std::size_t count);

    Context& context_;
    Use use_;
    records::Scratch scratch_;
    SmallList<world::Values, 4> values_;
    /// What each column holds.
    SmallList<Field, 4> fields_;
    BitSet seen_;
    records::ComponentList prerequisites_;
};

}  // namespace ecsd::commands
