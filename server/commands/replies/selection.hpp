#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>

#include "commands/actions/references.hpp"

namespace ecsd::commands {

/// Which of a collection's elements to read.
struct ElementRange {
    struct Extent {
        std::uint32_t first;
        std::uint32_t count;
    };

    ComponentId component{};
    /// From the end, if it is negative.
    std::int64_t first = 0;
    /// -1 for all that follow.
    std::int64_t count = -1;

    /// Within a collection of `size` elements.
    Extent within(std::uint32_t size) const noexcept;

    friend bool operator==(const ElementRange&, const ElementRange&) = default;
};

using WireRanges = flatbuffers::Vector<flatbuffers::Offset<wire::ElementRange>>;

/// In the order of their components. It refuses two ranges of one collection.
Result<std::vector<ElementRange>> read_ranges(Context& context, const WireRanges* ranges);

/// `ranges` is from `read_ranges`. Null if the component has none.
const ElementRange* find_range(std::span<const ElementRange> ranges,
                               ComponentId component) noexcept;

/// What to read of each entity.
struct Selection {
    /// The required components, then the optional ones.
    records::ComponentList components;
    std::size_t required_count = 0;
    bool others = false;
    bool names = false;
    bool ttls = false;
    /// In the order of their components.
    std::vector<ElementRange> ranges{};
    /// The only ones that can be among the others, if not all can.
    std::optional<BitSet> readable{};
    /// Whether the client can read handles that are sent as runs.
    bool handle_runs = false;

    /// It leaves out the names, and the others, that the token may not read.
    static Result<Selection> read(Context& context, const wire::Selection* selection);

    void keep_others_within(const Sight& sight) {
        if (others && sight.hides_components()) {
            readable = *sight.readable();
        }
    }

    bool takes_as_other(ComponentId component) const noexcept {
        return others && (!readable || readable->test(index_of(component)));
    }

    std::span<const ComponentId> required() const { return {components.data(), required_count}; }

    /// Null if the component is read whole.
    const ElementRange* range_of(ComponentId component) const noexcept {
        return find_range(ranges, component);
    }
};

}  // namespace ecsd::commands
