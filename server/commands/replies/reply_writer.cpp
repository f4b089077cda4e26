#include "commands/replies/reply_writer.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "wire/write_table.hpp"

namespace ecsd::commands {
namespace {

/// Room for the tables around a part.
constexpr std::size_t envelope_bytes = 256;

/// Well within what one FlatBuffer can hold.
constexpr std::size_t max_part_bytes = gibibyte;

template <class Table>
void overwrite(const Table* table, flatbuffers::voffset_t field, std::uint64_t value) {
    auto* writable =
        const_cast<flatbuffers::Table*>(reinterpret_cast<const flatbuffers::Table*>(table));
    invariant(writable->SetField<std::uint64_t>(field, value, 0), "the field was stored");
}

}  // namespace

std::size_t RowSink::with_envelope(std::size_t bytes) {
    if (bytes > max_part_bytes) {
        throw world::LimitExceeded("one row of the reply would be larger than " +
                                   byte_size(max_part_bytes));
    }
    return bytes + envelope_bytes;
}

std::size_t ReplyWriter::begin_part(std::size_t bytes) {
    const auto room = with_envelope(bytes);
    if (!results_.empty() && frame_.size() + bytes > part_bytes) {
        finish_frame(0, true);  // Its sequence number is stored by `finish`.
    }
    bytes_.spend(room);
    return room;
}

FrameBuilder& ReplyWriter::prepare(std::size_t bytes) {
    frame_.reserve(begin_part(bytes));
    return frame_;
}

Frame ReplyWriter::set_aside(std::size_t bytes) {
    const auto room = with_envelope(bytes);
    bytes_.spend(room);
    return {room, memory_};
}

void ReplyWriter::add(std::uint64_t count) {
    begin_part(0);
    results_.push_back(write_table<wire::CreateResultPart>(frame_.builder(), command_, count));
}

void ReplyWriter::add(std::uint64_t count, wire::Output type, flatbuffers::Offset<void> output) {
    results_.push_back(
        write_table<wire::CreateResultPart>(frame_.builder(), command_, count, type, output));
}

void ReplyWriter::finish_frame(std::uint64_t sequence, bool more) {
    auto& builder = frame_.builder();
    const auto results = builder.CreateVector(results_.data(), results_.size());
    frames_.push_back(frame_.finish(write_table<wire::CreateReply>(
        builder, number_, sequence, results, more, flatbuffers::Offset<wire::Error>{}, recalled_)));
    results_.clear();
}

Frames ReplyWriter::finish(Sequence sequence, bool more) {
    for (const Frame& frame : frames_) {
        overwrite(frame.message().body_as_Reply(), wire::Reply::VT_SEQUENCE, number(sequence));
    }
    finish_frame(number(sequence), more);
    return std::move(frames_);
}

flatbuffers::Offset<wire::Error> encode_error(flatbuffers::FlatBufferBuilder& builder,
                                              const Error& error) {
    const auto leader = error.leader.empty() ? 0 : builder.CreateString(error.leader);
    return wire::CreateError(
        builder, static_cast<wire::ErrorCode>(error.code), builder.CreateString(error.message),
        error.command ? static_cast<std::int32_t>(*error.command) : -1, leader);
}

Frame refusal_frame(std::uint64_t number, Sequence sequence, const Error& error,
                    std::pmr::memory_resource* memory) {
    FrameBuilder frame(memory);
    return frame.finish(wire::CreateReply(frame.builder(), number, ecsd::number(sequence), {},
                                          false, encode_error(frame.builder(), error)));
}

void clear_counts(Frames& reply, std::span<const std::uint32_t> commands) noexcept {
    for (const Frame& frame : reply) {
        for (const auto* result : *frame.message().body_as_Reply()->results()) {
            if (std::ranges::binary_search(commands, result->command())) {
                overwrite(result, wire::ResultPart::VT_COUNT, 0);
            }
        }
    }
}

}  // namespace ecsd::commands
