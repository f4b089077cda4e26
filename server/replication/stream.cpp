#include "replication/stream.hpp"

#include <algorithm>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::replication {

Frame stream_frame(std::span<const std::byte> bytes, std::pmr::memory_resource* memory) {
    constexpr std::size_t envelope_bytes = 128;
    FrameBuilder frame(memory);
    frame.reserve(bytes.size() + envelope_bytes);
    std::byte* data = nullptr;
    const auto vector = frame.add_vector(bytes.size(), 1, journal::record_alignment, data);
    std::ranges::copy(bytes, data);
    return frame.finish(wire::CreateReplication(frame.builder(), vector));
}

void StreamReader::add(const wire::Replication& piece) {
    if (start_ == bytes_.size()) {
        bytes_.clear();
    } else if (start_ > 0) {
        const auto rest = bytes_.bytes().subspan(start_);
        std::ranges::copy(rest, bytes_.bytes_to_change().begin());
        bytes_.truncate(rest.size());
    }
    start_ = 0;
    if (const auto* data = piece.data()) {
        bytes_.raw(std::as_bytes(std::span{data->data(), data->size()}));
    }
}

Result<const Record*> StreamReader::peek() {
    using journal::record_header_bytes;
    const auto rest = bytes_.bytes().subspan(start_);
    if (next_ || rest.size() < record_header_bytes) {
        return next_ ? &*next_ : static_cast<const Record*>(nullptr);
    }
    const auto corrupt = [] {
        return failure(ErrorCode::malformed, "a record in the stream fails its checksum");
    };
    const auto header = journal::RecordHeader::read(rest.first<record_header_bytes>(), 0);
    if (!header) {
        return corrupt();
    }
    if (header->payload_bytes > max_payload_bytes_) {
        return failure(ErrorCode::limit_exceeded, "a record in the stream is larger than {}",
                       byte_size(max_payload_bytes_));
    }
    const auto size = journal::stored_size(header->payload_bytes);
    if (rest.size() < size) {
        return static_cast<const Record*>(nullptr);
    }
    const auto stored = rest.first(size).subspan(record_header_bytes);
    if (!header->matches(stored, 0)) {
        return corrupt();
    }
    next_ = header->record;
    next_->payload = stored.first(header->payload_bytes);
    return &*next_;
}

void StreamReader::pop() noexcept {
    invariant(next_.has_value(), "a record is peeked at before it is popped");
    start_ += journal::stored_size(next_->payload.size());
    next_.reset();
}

}  // namespace ecsd::replication
