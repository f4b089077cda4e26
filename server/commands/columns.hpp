#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ecsd/small_list.hpp>

#include "context.hpp"
#include "references.hpp"
#include "targets.hpp"

namespace ecsd::commands {

/// The columns of a Spawn or a Set, on their way to becoming `world::Values`. Bytes that need no
/// normalising are used where they lie in the frame.
class Columns {
public:
    using WireColumns = flatbuffers::Vector<flatbuffers::Offset<wire::Column>>;

    static Result<Columns> read(Context& context, const WireColumns* columns);

    /// The components of which a field is written before any whole value is.
    std::span<const ComponentId> prerequisites() const noexcept { return prerequisites_; }

    bool all_uniform() const noexcept;

    /// Checks that each column fits `count` entities, and normalises it.
    Result<void> fit(Context& context, std::size_t count);

    /// Then drops the values of targets that were skipped.
    void keep_only(const Targets& targets);

    std::span<const world::Values> values() const noexcept { return values_; }

private:
    explicit Columns(std::pmr::memory_resource* memory) : memory_(memory) {}

    std::span<std::byte> scratch(std::size_t bytes);

    std::pmr::memory_resource* memory_;
    SmallList<world::Values, 4> values_;
    /// What each column holds.
    SmallList<Field, 4> fields_;
    ComponentList prerequisites_;
    std::vector<Frame> scratch_;
};

}  // namespace ecsd::commands
