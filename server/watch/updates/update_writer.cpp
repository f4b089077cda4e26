#include "watch/updates/update_writer.hpp"

#include <algorithm>
#include <utility>

#include "base/raw_bytes.hpp"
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

void UpdateWriter::set_ranking(std::span<const Entity> entities) {
    std::byte* out = nullptr;
    ranking_ = prepare(entities.size_bytes())
                   .add_vector(entities.size(), sizeof(Entity), sizeof(Entity), out);
    std::ranges::copy(std::as_bytes(entities), out);
}

void UpdateWriter::finish_frame(bool more) {
    auto& builder = frame_.builder();
    const auto descriptions = builder.CreateVector(descriptions_);
    const auto parts = builder.CreateVector(parts_.data(), parts_.size());
    wire::WatchUpdateBuilder update(builder);
    update.add_sequence(number(sequence_));
    update.add_descriptions(descriptions);
    update.add_parts(parts);
    update.add_ranking(ranking_);
    // Even if it is 0, so that a copy can be given another.
    builder.AddElement(wire::WatchUpdate::VT_ID, id_);
    update.add_reset(std::exchange(is_reset_, false));
    update.add_more(more);
    frames_.push_back(std::make_shared<const Frame>(frame_.finish(update.Finish())));
    descriptions_.clear();
    parts_.clear();
}

UpdateFrames UpdateWriter::finish() {
    finish_frame(false);
    return std::move(frames_);
}

UpdateFrames copy_update(const UpdateFrames& frames, std::uint32_t id,
                         std::pmr::memory_resource* memory) {
    UpdateFrames copies;
    for (const auto& frame : frames) {
        const auto* table = static_cast<const flatbuffers::Table*>(frame->message().body());
        const auto* own_id = table->GetAddressOf(wire::WatchUpdate::VT_ID);
        Frame copy(frame->size(), memory);
        std::ranges::copy(frame->bytes(), copy.bytes().begin());
        store(&copy.bytes()[reinterpret_cast<const std::byte*>(own_id) - frame->bytes().data()],
              id);
        copies.push_back(std::make_shared<const Frame>(std::move(copy)));
    }
    return copies;
}

Frame ending_frame(std::uint32_t id, Sequence sequence, const Error& error,
                   std::pmr::memory_resource* memory) {
    FrameBuilder frame(memory);
    return frame.finish(wire::CreateWatchUpdate(frame.builder(), id, number(sequence), false, {},
                                                {}, false,
                                                commands::encode_error(frame.builder(), error)));
}

}  // namespace ecsd::watch
