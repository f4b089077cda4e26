#include "commands/replies/long_reply.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "commands/replies/row_writer.hpp"

namespace ecsd::commands {

LongReply::LongReply(const world::World& world, LongRows rows, std::uint64_t number,
                     Sequence sequence, std::pmr::memory_resource* memory)
    : world_(world),
      rows_(std::move(rows)),
      number_(number),
      sequence_(sequence),
      memory_(memory) {}

std::size_t LongReply::memory_bytes() const noexcept {
    return (rows_.room.size() + built_.size()) * RowSink::part_bytes;
}

Frame LongReply::next() {
    if (is_lost_) {
        throw std::bad_alloc();
    }
    if (!built_.empty()) {
        Frame frame = std::move(built_.front());
        built_.pop_front();
        return frame;
    }
    is_lost_ = true;
    // Before its room is given back, so that it gets the block that has just been sent.
    Frame frame = build();
    rows_.room.pop_back();
    is_lost_ = false;
    return frame;
}

void LongReply::finish() noexcept {
    try {
        while (!is_lost_ && has_rows_left()) {
            rows_.room.pop_back();
            built_.push_back(build());
        }
    } catch (const std::bad_alloc&) {
        is_lost_ = true;
        built_.clear();
        rows_.room.clear();
    }
}

Frame LongReply::build() {
    ReplyWriter reply(number_, memory_, world::Budget::unlimited());
    RowWriter writer(world_, rows_.selection, rows_.now, reply);
    for (auto left = rows_.per_frame; left > 0 && has_rows_left();) {
        world::Run& run = rows_.runs[next_run_];
        const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(run.count, left));
        writer.add({run.table, run.row, count});
        run.row += count;
        run.count -= count;
        left -= count;
        next_run_ += run.count == 0 ? 1 : 0;
    }
    writer.finish();
    auto frames = reply.finish(sequence_, has_rows_left());
    invariant(frames.size() == 1, "one part makes one frame");
    return std::move(frames.front());
}

}  // namespace ecsd::commands
