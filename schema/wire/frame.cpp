#include "wire/frame.hpp"

#include <bit>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "wire/write_table.hpp"

namespace ecsd {
namespace {

constexpr std::size_t min_block_bytes = 1024;
constexpr flatbuffers::uoffset_t max_table_depth = 16;

/// Rounds up to one of four sizes for each power of two, so that a pool can reuse the block.
std::size_t block_size(std::size_t bytes) {
    if (bytes <= min_block_bytes) {
        return min_block_bytes;
    }
    const auto step = std::bit_floor(bytes) / 4;
    return (bytes + step - 1) / step * step;
}

std::span<std::byte> allocate_block(std::pmr::memory_resource& memory, std::size_t bytes) {
    bytes = block_size(bytes);
    return {static_cast<std::byte*>(memory.allocate(bytes, frame_alignment)), bytes};
}

}  // namespace

Frame::Frame(std::size_t size, std::pmr::memory_resource* memory)
    : memory_(memory), block_(allocate_block(*memory, size)), bytes_(block_.first(size)) {}

Frame::Frame(Frame&& other) noexcept
    : memory_(other.memory_),
      block_(std::exchange(other.block_, {})),
      bytes_(std::exchange(other.bytes_, {})) {}

Frame& Frame::operator=(Frame&& other) noexcept {
    Frame taken(std::move(other));
    std::swap(memory_, taken.memory_);
    std::swap(block_, taken.block_);
    std::swap(bytes_, taken.bytes_);
    return *this;
}

Frame::~Frame() {
    if (!block_.empty()) {
        memory_->deallocate(block_.data(), block_.size(), frame_alignment);
    }
}

Result<const wire::Message*> Frame::verify() const {
    invariant(size() <= max_frame_bytes, "a frame's size is checked before it is read");
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes_.data());
    constexpr std::size_t header_bytes = 12;
    if (size() < header_bytes ||
        !flatbuffers::BufferHasIdentifier(data, wire::MessageIdentifier(), true)) {
        return failure(ErrorCode::malformed,
                       "a frame of {} bytes lacks the identifier \"ECSD\" at offset 8", size());
    }
    // Tables that are not shared take eight bytes each, with the offset that leads to them.
    const auto max_tables = static_cast<flatbuffers::uoffset_t>(size() / 4);
    flatbuffers::Verifier verifier(data, size(), max_table_depth, max_tables);
    if (!wire::VerifySizePrefixedMessageBuffer(verifier)) {
        return failure(ErrorCode::malformed, "a frame of {} bytes is not a valid FlatBuffer",
                       size());
    }
    return &message();
}

const wire::Message& Frame::message() const {
    return *wire::GetSizePrefixedMessage(bytes_.data());
}

FrameBuilder::FrameBuilder(std::pmr::memory_resource* memory)
    : memory_(memory), builder_(min_block_bytes, this, false, frame_alignment) {}

[[gnu::flatten]] void FrameBuilder::reserve(std::size_t bytes) {
    std::uint8_t* unused = nullptr;
    const auto before = size();
    builder_.CreateUninitializedVector(bytes, &unused);
    builder_.PopBytes(size() - before);
}

[[gnu::flatten]] flatbuffers::uoffset_t FrameBuilder::add_vector(std::size_t count,
                                                                 std::size_t element_bytes,
                                                                 std::size_t alignment,
                                                                 std::byte*& data) {
    // Made as a vector of bytes, since the library would align other elements to their size.
    const auto bytes = count * element_bytes;
    builder_.PreAlign(bytes, alignment);
    std::uint8_t* start = nullptr;
    const auto offset = builder_.CreateUninitializedVector(bytes, &start).o;
    store(start - sizeof(std::uint32_t), static_cast<std::uint32_t>(count));
    data = reinterpret_cast<std::byte*>(start);
    return offset;
}

[[gnu::flatten]] Frame FrameBuilder::finish(wire::Body type, flatbuffers::Offset<void> body) {
    const auto message = write_table<wire::CreateMessage>(builder_, type, body);
    // Pads the frame to a multiple of the alignment, so that it starts aligned as it ends.
    builder_.TrackMinAlign(frame_alignment);
    wire::FinishSizePrefixedMessageBuffer(builder_, message);

    std::size_t end = 0;
    std::size_t begin = 0;
    builder_.ReleaseRaw(end, begin);
    builder_.Clear();
    Frame frame;
    frame.memory_ = memory_;
    frame.block_ = std::exchange(block_, {});
    frame.bytes_ = frame.block_.subspan(begin, end - begin);
    return frame;
}

std::uint8_t* FrameBuilder::allocate(std::size_t size) {
    block_ = allocate_block(*memory_, size);
    return reinterpret_cast<std::uint8_t*>(block_.data());
}

void FrameBuilder::deallocate(std::uint8_t* block, std::size_t size) {
    const bool in_use = static_cast<void*>(block) == block_.data();
    memory_->deallocate(block, in_use ? block_.size() : block_size(size), frame_alignment);
}

}  // namespace ecsd
