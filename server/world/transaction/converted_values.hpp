#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "migration/conversion.hpp"
#include "world/values.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// Converts one component's stored values, a batch of a bounded size at a time.
class ConvertedValues {
public:
    /// `from` need no longer be in the world's catalog. All must outlive this.
    ConvertedValues(const World& world, const Component& from, const Component& to,
                    const Conversion& conversion)
        : world_(world), from_(from), to_(to), conversion_(conversion) {}

    /// Converts the values of the first few entities, and returns those entities. An error names
    /// the one whose value cannot be converted.
    Result<std::span<const Entity>> convert(std::span<const Entity> entities);

    // Of the last batch.
    Values values() const noexcept;
    /// A 1 for each entity that lost data.
    std::span<const std::uint8_t> losses() const noexcept { return losses_; }

    /// Converts one entity's value, and returns what it loses.
    Result<std::string> convert(Entity entity);

private:
    std::span<const Entity> convert_structs(std::span<const Entity> entities);

    const World& world_;
    const Component& from_;
    const Component& to_;
    const Conversion& conversion_;
    OwnedValue before_;
    OwnedValue after_;
    std::vector<std::byte> data_;
    std::vector<std::uint32_t> offsets_;
    std::vector<std::uint32_t> capacities_;
    std::vector<std::uint8_t> losses_;
};

}  // namespace ecsd::world
