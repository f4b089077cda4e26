#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/small_list.hpp>

#include "cpp/connection/socket.hpp"
#include "wire/features.hpp"
#include "wire/frame.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {

using ParameterTables =
    flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<wire::Parameter>>>;

/// A finished frame of a request. Large vectors may have been left out of it, to be sent straight
/// from the caller's memory.
class RequestFrame {
public:
    /// Where borrowed bytes belong. It counts from the end, as a builder's offsets do.
    struct Gap {
        std::size_t from_end;
        Bytes bytes;
    };

    /// `gaps` are in the order in which they were built: the last in the frame comes first.
    RequestFrame(Frame frame, std::vector<Gap> gaps)
        : frame_(std::move(frame)), gaps_(std::move(gaps)) {}

    std::size_t size() const { return frame_.size(); }
    std::size_t capacity() const { return frame_.capacity(); }
    bool more() const { return frame_.message().body_as_Request()->more(); }

    /// Numbers follow the order of sending, which is not known while a batch is built. `retry`
    /// counts only in a last frame.
    void stamp(std::uint64_t number, bool retry);

    /// What to send, in order.
    SmallList<Bytes, 8> pieces() const;

private:
    Frame frame_;
    std::vector<Gap> gaps_;
};

/// Collects commands into a `RequestFrame`, and can then be used again.
class RequestFrameBuilder {
public:
    /// The request's and the message's tables, the prefix and padding.
    static constexpr std::size_t envelope_bytes = 160;

    /// With `borrow`, a frame must be sent while the bytes given to `add_vector` are still there.
    RequestFrameBuilder(std::pmr::memory_resource* memory, bool borrow)
        : frame_(memory), borrow_(borrow) {}

    flatbuffers::FlatBufferBuilder& builder() { return frame_.builder(); }
    FrameBuilder& frame() { return frame_; }

    bool empty() const { return commands_.empty(); }

    /// No less than the finished frame would take.
    std::size_t size() const;

    flatbuffers::uoffset_t add_vector(Bytes bytes, std::size_t element_bytes);

    template <class Table>
    void add_command(flatbuffers::Offset<Table> action, ParameterTables parameters = 0) {
        commands_.push_back(write_table<wire::CreateCommand>(
            builder(), wire::ActionTraits<Table>::enum_value, action.Union(), parameters));
    }

    /// No less than `finish` adds to `size()` for these.
    static std::size_t ending_bytes(std::string_view note, const Features& features);

    RequestFrame finish(bool more, std::string_view note = {}, const Features& features = {},
                        bool journals_all = false);

    /// A request of no commands, which is answered once the world has reached this position.
    RequestFrame finish_waiting(WorldPosition position);

private:
    void align_like(Bytes bytes);

    FrameBuilder frame_;
    bool borrow_;
    SmallList<flatbuffers::Offset<wire::Command>, 4> commands_;
    std::vector<RequestFrame::Gap> gaps_;
};

}  // namespace ecsd::detail
