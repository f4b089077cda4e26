#include "watch/update_writer.hpp"

#include <utility>

#include "types/description.hpp"
#include "types/description_codec.hpp"

namespace ecsd::watch {

void UpdateWriter::describe(const Component& component) {
    auto& builder = prepare(description_bytes(component)).builder();
    descriptions_.push_back(encode_description(builder, component));
}

FrameBuilder& UpdateWriter::prepare(std::size_t bytes) {
    const auto room = with_envelope(bytes);
    if (!is_frame_empty() && frame_.size() + bytes > part_bytes) {
        finish_frame(true);
    }
    bytes_.spend(room);
    frame_.reserve(room);
    return frame_;
}

void UpdateWriter::add_part(flatbuffers::Offset<wire::Rows> rows, flatbuffers::uoffset_t causes) {
    parts_.push_back(wire::CreateWatchPart(frame_.builder(), heading_.event, rows, heading_.names,
                                           heading_.ttls, causes));
}

void UpdateWriter::finish_frame(bool more) {
    auto& builder = frame_.builder();
    const auto descriptions = builder.CreateVector(descriptions_);
    const auto parts = builder.CreateVector(parts_.data(), parts_.size());
    frames_.push_back(frame_.finish(wire::CreateWatchUpdate(builder, id_, number(sequence_),
                                                            std::exchange(is_reset_, false),
                                                            descriptions, parts, more)));
    descriptions_.clear();
    parts_.clear();
}

commands::Frames UpdateWriter::finish() {
    finish_frame(false);
    return std::move(frames_);
}

Frame ending_frame(std::uint32_t id, Sequence sequence, const Error& error,
                   std::pmr::memory_resource* memory) {
    FrameBuilder frame(memory);
    return frame.finish(wire::CreateWatchUpdate(frame.builder(), id, number(sequence), false, {},
                                                {}, false,
                                                commands::encode_error(frame.builder(), error)));
}

}  // namespace ecsd::watch
