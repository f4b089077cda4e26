#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <vector>

#include "commands/replies/reply_writer.hpp"
#include "commands/replies/selection.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// What a query leaves to be written later.
struct LongRows {
    Selection selection;
    std::vector<world::Run> runs;
    world::WorldTime now{};
    /// How many go in a frame. They are all of one size.
    std::size_t per_frame = 0;
    /// A block for each frame, held unused, so that limits see the whole reply from the start.
    std::vector<Frame> room;
};

/// The reply to a large query, written a frame at a time as the client takes it. Copying then
/// overlaps with sending, stays in the cache, and holds up no other client.
///
/// It reads the world in place, so it must be told to `finish` before the world changes. That is
/// why it still shows one moment.
class LongReply {
public:
    /// A reply of fewer frames is built whole.
    static constexpr std::size_t least_frames = 4;
    /// So is one of more runs, whose list would be a large copy itself.
    static constexpr std::size_t most_runs = 131'072;

    LongReply(const world::World& world, LongRows rows, std::uint64_t number, Sequence sequence,
              std::pmr::memory_resource* memory);

    bool is_done() const noexcept { return !is_lost_ && built_.empty() && !has_rows_left(); }
    std::size_t memory_bytes() const noexcept;

    /// Throws `std::bad_alloc` if memory ran out, here or in `finish`. The reply is then lost.
    Frame next();

    /// Writes all that is left, and never looks at the world again.
    void finish() noexcept;

private:
    bool has_rows_left() const noexcept { return next_run_ < rows_.runs.size(); }
    Frame build();

    const world::World& world_;
    LongRows rows_;
    std::size_t next_run_ = 0;
    std::uint64_t number_;
    Sequence sequence_;
    std::pmr::memory_resource* memory_;
    std::deque<Frame> built_;
    bool is_lost_ = false;
};

}  // namespace ecsd::commands
