#include "cpp/requests/request_frame.hpp"

#include <algorithm>
#include <utility>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {
namespace {

/// Below this, a copy costs less than another piece in the system call.
constexpr std::size_t min_borrowed_bytes = 4 * kibibyte;
constexpr std::size_t vector_alignment = 8;
/// Not the default, so that there is a field for `stamp` to overwrite.
constexpr std::uint64_t placeholder_number = 1;

}  // namespace

void RequestFrame::stamp(std::uint64_t number, bool retry) {
    const auto* table = static_cast<const flatbuffers::Table*>(frame_.message().body());
    store(const_cast<std::uint8_t*>(table->GetAddressOf(wire::Request::VT_NUMBER)), number);
    if (const auto* flag = table->GetAddressOf(wire::Request::VT_RETRY)) {
        *const_cast<std::uint8_t*>(flag) = retry && !more() ? 1 : 0;
    }
}

SmallList<Bytes, 8> RequestFrame::pieces() const {
    SmallList<Bytes, 8> pieces;
    Bytes rest = frame_.bytes();
    for (auto index = gaps_.size(); index-- > 0;) {
        const Gap& gap = gaps_[index];
        pieces.push_back(rest.first(rest.size() - gap.from_end));
        pieces.push_back(gap.bytes);
        rest = rest.last(gap.from_end - gap.bytes.size());
    }
    pieces.push_back(rest);
    return pieces;
}

std::size_t RequestFrameBuilder::size() const {
    return frame_.size() + commands_.size() * sizeof(flatbuffers::uoffset_t) + envelope_bytes;
}

flatbuffers::uoffset_t RequestFrameBuilder::add_vector(Bytes bytes, std::size_t element_bytes) {
    const bool borrows = borrow_ && bytes.size() >= min_borrowed_bytes;
    if (borrows) {
        align_like(bytes);
    }
    std::byte* data = nullptr;
    const auto offset =
        frame_.add_vector(bytes.size() / element_bytes, element_bytes, vector_alignment, data);
    if (borrows) {
        gaps_.push_back({offset - sizeof(flatbuffers::uoffset_t), bytes});
    } else {
        std::ranges::copy(bytes, data);
    }
    return offset;
}

// Some processors copy at half their speed unless source and destination are aligned alike, and the
// kernel's buffer is aligned as the stream is.
void RequestFrameBuilder::align_like(Bytes bytes) {
    const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
    const auto from_end = frame_.size() + bytes.size();
    builder().Pad((0 - address - from_end) % frame_alignment);
}

std::size_t RequestFrameBuilder::ending_bytes(std::string_view note, const Features& features) {
    // An offset, a length, and a terminator with its padding.
    constexpr std::size_t listing_bytes = 3 * sizeof(flatbuffers::uoffset_t);
    std::size_t bytes = note.size();
    for (const std::string_view feature : features) {
        bytes += feature.size() + listing_bytes;
    }
    return bytes;
}

RequestFrame RequestFrameBuilder::finish(bool more, std::string_view note, const Features& features,
                                         bool journals_all) {
    const auto commands = builder().CreateVector(commands_.data(), commands_.size());
    commands_.clear();
    SmallList<flatbuffers::Offset<flatbuffers::String>, 4> names;
    for (const std::string_view feature : features) {
        names.push_back(builder().CreateString(feature.data(), feature.size()));
    }
    const auto needed = names.empty() ? 0 : builder().CreateVector(names.data(), names.size());
    const auto text = note.empty() ? 0 : builder().CreateString(note.data(), note.size());
    const auto request = write_table<wire::CreateRequest>(builder(), placeholder_number, commands,
                                                          more, needed, text, false, journals_all);
    return {frame_.finish(request), std::exchange(gaps_, {})};
}

RequestFrame RequestFrameBuilder::finish_waiting(WorldPosition position) {
    const wire::Position not_before{position.epoch, number(position.sequence)};
    const auto feature = builder().CreateString(not_before_feature);
    const auto needed = builder().CreateVector(&feature, 1);
    const auto request = wire::CreateRequest(builder(), placeholder_number, {}, false, needed, {},
                                             false, false, &not_before);
    return {frame_.finish(request), {}};
}

}  // namespace ecsd::detail
