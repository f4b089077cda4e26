#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/error.hpp>

namespace ecsd {

/// A chunk's entity names. An unnamed entity has an empty one.
class NameSpan {
public:
    NameSpan() = default;
    /// Not public: only the library makes one. Name `i` lies between offsets `i` and `i + 1`.
    NameSpan(std::string_view text, std::span<const std::uint32_t> offsets)
        : text_(text), offsets_(offsets) {}

    std::string_view operator[](std::size_t row) const {
        if (row + 1 >= offsets_.size()) {
            return {};
        }
        return text_.substr(std::min<std::size_t>(offsets_[row], text_.size()),
                            offsets_[row + 1] - offsets_[row]);
    }

private:
    std::string_view text_;
    std::span<const std::uint32_t> offsets_;
};

/// A chunk's times left to live.
class TtlSpan {
public:
    TtlSpan() = default;
    /// Not public: only the library makes one. A negative time stands for none.
    explicit TtlSpan(std::span<const std::int64_t> microseconds) : microseconds_(microseconds) {}

    std::optional<std::chrono::microseconds> operator[](std::size_t row) const {
        if (row >= microseconds_.size() || microseconds_[row] < 0) {
            return std::nullopt;
        }
        return std::chrono::microseconds(microseconds_[row]);
    }

private:
    std::span<const std::int64_t> microseconds_;
};

/// One component's values in a chunk: structs, UTF-8, elements from the oldest, or FlatBuffers.
/// The library has checked the offsets, but not what an untyped read finds between them.
struct RawColumn {
    /// As in the component's description. For `Selection::others`, put a `describe` in the same
    /// batch, and check `value_bytes` against the description before reading fields.
    ComponentId id{};
    std::uint32_t revision = 0;
    /// A struct's size, and 0 for any other kind.
    std::size_t value_bytes = 0;
    /// A value for each entity, zeros or no bytes where it lacks the component.
    std::span<std::byte> data;
    /// A byte for each entity, 0 where it lacks the component. Empty if all have it.
    std::span<const std::uint8_t> present;
    /// For text, collections and documents: value `i` lies between offsets `i` and `i + 1`.
    std::span<const std::uint32_t> offsets{};
    /// For an array ring: each entity's length.
    std::span<const std::uint32_t> capacities{};
    /// If a range was asked for: how many elements each whole collection has.
    std::span<const std::uint32_t> sizes{};

    bool has(std::size_t row) const { return present.empty() || present[row] != 0; }

    std::span<std::byte> operator[](std::size_t row) const {
        return offsets.empty() ? data.subspan(row * value_bytes, value_bytes)
                               : data.subspan(offsets[row], offsets[row + 1] - offsets[row]);
    }
};

/// Some rows of a result, never none, in the memory that the socket filled. Copies share that
/// memory. It lasts as long as any of them, whatever becomes of the client, and on any thread.
struct Chunk {
    std::span<const Entity> entities;
    std::vector<RawColumn> columns;
    NameSpan names;
    TtlSpan ttls;
    std::shared_ptr<const void> memory;
};

/// A target that `IfUnable::skip` passed over.
struct Skipped {
    /// Null for an unknown name.
    Entity entity;
    /// Its place among the command's targets.
    std::size_t index = 0;
    ErrorCode reason = ErrorCode::unknown;
};

/// The result of a command that changes entities.
struct Applied {
    std::uint64_t count = 0;
    std::vector<Skipped> skipped;
};

/// The result of an untyped read. With `Selection::others`, chunks differ in their columns.
struct RawRows {
    std::uint64_t count = 0;
    std::vector<Chunk> chunks;
    std::vector<Skipped> skipped;
};

}  // namespace ecsd
