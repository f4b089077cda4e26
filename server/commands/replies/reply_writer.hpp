#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/small_list.hpp>

#include "base/protocol_limits.hpp"
#include "wire/frame.hpp"
#include "world/budget.hpp"

namespace ecsd::commands {

using Frames = SmallList<Frame, 1>;

/// Where parts of rows go: into a reply, or a watch's update.
class RowSink {
public:
    /// Large results are cut into parts of about this size. A frame then fills a 256 KiB block.
    static constexpr std::size_t part_bytes = 248 * kibibyte;
    /// A column's table, and the alignment of its data.
    static constexpr std::size_t column_overhead_bytes = 160;

    virtual ~RowSink() = default;

    /// Where to build the next part. That much can be added before the builder moves.
    virtual FrameBuilder& prepare(std::size_t bytes) = 0;
    virtual void add_rows(std::size_t count, flatbuffers::Offset<wire::Rows> rows) = 0;

protected:
    /// What a part of this size takes with the tables around it. Throws `LimitExceeded` if that is
    /// more than a frame can hold.
    static std::size_t with_envelope(std::size_t bytes);
};

/// Builds frames before any of them is sent, which is why they show one moment however slowly
/// they are read.
class ReplyWriter final : public RowSink {
public:
    /// The frames' memory is charged to `bytes`.
    ReplyWriter(std::uint64_t number, std::pmr::memory_resource* memory, world::Budget bytes)
        : number_(number), memory_(memory), frame_(memory), bytes_(bytes) {}

    void begin_command(std::uint32_t index) noexcept { command_ = index; }
    std::uint32_t command() const noexcept { return command_; }

    FrameBuilder& prepare(std::size_t bytes) override;
    void add_rows(std::size_t count, flatbuffers::Offset<wire::Rows> rows) override {
        add(count, rows);
    }

    template <class Output>
    void add(std::uint64_t count, flatbuffers::Offset<Output> output) {
        add(count, wire::OutputTraits<Output>::enum_value, output.Union());
    }

    /// Adds a part that has only a count.
    void add(std::uint64_t count);

    /// Marks the reply as the answer to a retry of what was applied before.
    void set_recalled() noexcept { recalled_ = true; }

    /// Charges for a part that will be written later, and gives a block of its size.
    Frame set_aside(std::size_t bytes);

    /// With `more`, another writer goes on with the reply.
    Frames finish(Sequence sequence, bool more = false);

private:
    void add(std::uint64_t count, wire::Output type, flatbuffers::Offset<void> output);
    /// Ends the frame if it is full, and charges for the part. Returns the room that it may take.
    std::size_t begin_part(std::size_t bytes);
    void finish_frame(std::uint64_t sequence, bool more);

    std::uint64_t number_;
    std::uint32_t command_ = 0;
    bool recalled_ = false;
    std::pmr::memory_resource* memory_;
    FrameBuilder frame_;
    world::Budget bytes_;
    SmallList<flatbuffers::Offset<wire::ResultPart>, 8> results_;
    Frames frames_;
};

/// The reply that refuses a request.
Frame refusal_frame(std::uint64_t number, Sequence sequence, const Error& error,
                    std::pmr::memory_resource* memory);

flatbuffers::Offset<wire::Error> encode_error(flatbuffers::FlatBufferBuilder& builder,
                                              const Error& error);

/// Sets to zero the counts of some commands, given in ascending order, in a finished reply.
void clear_counts(Frames& reply, std::span<const std::uint32_t> commands) noexcept;

}  // namespace ecsd::commands
