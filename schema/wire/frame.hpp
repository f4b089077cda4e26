#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>

#include <protocol_generated.h>

#include <ecsd/result.hpp>

namespace ecsd {

inline constexpr std::size_t size_prefix_bytes = 4;

/// Columns in a reply start at a multiple of this from the frame's start, as frames do in memory.
inline constexpr std::size_t frame_alignment = 32;

/// One message with its size prefix. It owns its bytes, which stay put when it is moved. Its
/// memory resource must outlive it.
class Frame {
public:
    Frame() = default;
    /// `size` bytes, not initialised.
    Frame(std::size_t size, std::pmr::memory_resource* memory);
    Frame(Frame&& other) noexcept;
    Frame& operator=(Frame&& other) noexcept;
    ~Frame();

    std::span<std::byte> bytes() { return bytes_; }
    std::span<const std::byte> bytes() const { return bytes_; }
    std::size_t size() const { return bytes_.size(); }
    /// The memory that it holds.
    std::size_t capacity() const { return block_.size(); }

    /// Checks that every offset stays inside the frame, in time linear in its size. It does not
    /// check meaning: a union may be of an unknown type or have no value, and any field may be
    /// absent.
    Result<const wire::Message*> verify() const;

    /// For a frame that was verified, or built here.
    const wire::Message& message() const;

private:
    friend class FrameBuilder;

    std::pmr::memory_resource* memory_ = nullptr;
    std::span<std::byte> block_;
    std::span<std::byte> bytes_;
};

/// A `FlatBufferBuilder` whose finished buffer becomes a `Frame`, with no copy.
class FrameBuilder final : private flatbuffers::Allocator {
public:
    explicit FrameBuilder(std::pmr::memory_resource* memory);
    FrameBuilder(const FrameBuilder&) = delete;
    FrameBuilder& operator=(const FrameBuilder&) = delete;
    ~FrameBuilder() override { builder_.Reset(); }

    flatbuffers::FlatBufferBuilder& builder() { return builder_; }

    /// The bytes written so far.
    std::size_t size() const { return builder_.GetSize(); }

    /// Makes room for `bytes` more in one step, which saves the copies of gradual growth.
    void reserve(std::size_t bytes);

    /// Adds a vector of `count` elements, not initialised, and points `data` at them. That
    /// pointer lasts until the builder grows, so fill them at once or `reserve` first.
    flatbuffers::uoffset_t add_vector(std::size_t count, std::size_t element_bytes,
                                      std::size_t alignment, std::byte*& data);

    /// Wraps `body` in a message. The builder is then empty, and can be used again.
    template <class Body>
    Frame finish(flatbuffers::Offset<Body> body) {
        return finish(wire::BodyTraits<Body>::enum_value, body.Union());
    }

private:
    Frame finish(wire::Body type, flatbuffers::Offset<void> body);

    std::uint8_t* allocate(std::size_t size) override;
    void deallocate(std::uint8_t* block, std::size_t size) override;

    std::pmr::memory_resource* memory_;
    /// The block in use. After a failed growth the builder has the wrong size for it.
    std::span<std::byte> block_;
    flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace ecsd
