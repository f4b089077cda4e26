#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "query/vocabulary.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::query {

inline constexpr std::uint32_t batch_rows = world::chunk_rows;

/// A 0 or 1 for each row of a batch.
using Marks = std::array<std::uint8_t, batch_rows>;
using Slots = std::array<std::uint32_t, batch_rows>;

/// In the place of a slot, where a handle leads nowhere.
inline constexpr std::uint32_t no_slot = UINT32_MAX;

/// What one command's expressions are computed in. The world must not change meanwhile.
struct Setting {
    const world::World& world;
    world::Budget& work;
    /// Times to live count from here.
    world::WorldTime now{};
    mutable std::vector<std::pair<const Node*, std::shared_ptr<void>>> memos{};

    /// What a node keeps from one batch to the next. The first call makes it from the arguments.
    template <class Memo, class... Arguments>
    Memo& memo_for(const Node& node, const Arguments&... arguments) const {
        for (const auto& [owner, memo] : memos) {
            if (owner == &node) {
                return *static_cast<Memo*>(memo.get());
            }
        }
        const auto memo = std::make_shared<Memo>(arguments...);
        memos.emplace_back(&node, memo);
        return *memo;
    }
};

/// Copies of one struct for some of an update's targets, which its assignments change and read.
struct Draft {
    ComponentId component{};
    std::byte* cells = nullptr;
    std::size_t cell_bytes = 0;
    /// Of the first cell's entity among the targets.
    std::size_t first_place = 0;
};

/// Up to `batch_rows` entities, or elements, on which an expression is computed at once.
struct Batch {
    std::uint32_t count = 0;
    const std::uint32_t* slots = nullptr;
    /// Its table is null unless the rows lie end to end.
    world::Run run{};
    /// Unless this is null, a row whose mark is 0 may be given any value.
    const std::uint8_t* wanted = nullptr;

    /// In an update: the place of the first row among the targets.
    std::size_t first_place = 0;
    std::span<const Draft> drafts{};

    /// For elements: where each lies, and which row of `holders` has it. There are then no slots.
    const std::byte* const* elements = nullptr;
    const std::uint32_t* holder_rows = nullptr;
    const Batch* holders = nullptr;

    static Batch of(const world::Run& run) { return {run.count, run.table->slots(run.row), run}; }

    /// Some of the first of a list of live entities. It may keep their slots in `room`.
    static Batch first_of(const world::World& world, std::span<const Entity> entities, Slots& room);

    bool wants(std::size_t row) const noexcept { return wanted == nullptr || wanted[row] != 0; }

    Batch only(std::uint32_t row) const {
        return {
            .count = 1, .slots = slots + row, .first_place = first_place + row, .drafts = drafts};
    }
};

using Cells = std::array<const std::byte*, batch_rows>;

/// Finds each row's cell, or null if the row is not wanted or has none. Drafts play no part.
void find_cells(const world::World& world, const Batch& batch, ComponentId component, Cells& cells);

/// How many of the first marks are 1.
std::uint32_t count_marks(const std::uint8_t* marks, std::size_t count) noexcept;

/// Leaves 1 only where `other` has 1 too, unless that is null.
void keep_marks(std::uint8_t* marks, const std::uint8_t* other, std::size_t count) noexcept;

/// The first place from `from` that holds `mark`, or else `end`.
inline std::uint32_t find_mark(const std::uint8_t* marks, std::uint32_t from, std::uint32_t end,
                               int mark) noexcept {
    const auto* found =
        static_cast<const std::uint8_t*>(std::memchr(marks + from, mark, end - from));
    return found != nullptr ? static_cast<std::uint32_t>(found - marks) : end;
}

}  // namespace ecsd::query
