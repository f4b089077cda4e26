#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/entity.hpp>

#include "wire/frame.hpp"
#include "world/values.hpp"

namespace ecsd::records {

/// Places among a command's targets, in ascending order.
using Places = std::span<const std::uint32_t>;

/// Holds the changed copies of what a command was given, for as long as the command runs.
class Scratch {
public:
    explicit Scratch(std::pmr::memory_resource* memory) : memory_(memory) {}

    /// Not initialised.
    std::span<std::byte> take(std::size_t bytes) {
        return blocks_.emplace_back(bytes, memory_).bytes();
    }

    std::span<std::byte> copy(std::span<const std::byte> bytes);

    // Each leaves out what belongs to some of the entities.
    world::Values without(world::Values values, Places places);
    std::span<const Entity> without(std::span<const Entity> entities, Places places);
    world::Edit without(const world::Edit& edit, Places places) {
        return {edit.kind, without(edit.elements, places), without(edit.numbers, places)};
    }
    std::span<const std::byte> without(std::span<const std::byte> items, std::size_t item_bytes,
                                       Places places);
    template <class T>
    world::Numbers<T> without(world::Numbers<T> numbers, Places places) {
        return numbers.size() > 1 ? world::Numbers<T>{without(numbers.bytes, sizeof(T), places)}
                                  : numbers;
    }

private:
    std::pmr::memory_resource* memory_;
    std::vector<Frame> blocks_;
};

}  // namespace ecsd::records
