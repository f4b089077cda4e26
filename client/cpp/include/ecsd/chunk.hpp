#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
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
    /// Name `i` lies between offsets `i` and `i + 1`.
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

/// One component's values in a chunk.
struct RawColumn {
    /// As in the component's description. For `Selection::others`, put a `describe` in the same
    /// batch, and check `value_bytes` against the description before reading fields.
    ComponentId id{};
    std::uint32_t revision = 0;
    /// 0 for a tag.
    std::size_t value_bytes = 0;
    /// A value for each entity, zeros where it lacks the component.
    std::span<std::byte> data;
    /// A byte for each entity, 0 where it lacks the component. Empty if all have it.
    std::span<const std::uint8_t> present;

    bool has(std::size_t row) const { return present.empty() || present[row] != 0; }

    std::span<std::byte> operator[](std::size_t row) const {
        return data.subspan(row * value_bytes, value_bytes);
    }
};

/// Some rows of a result, never none, in the memory that the socket filled. Copies share that
/// memory. It lasts as long as any of them, whatever becomes of the client, and on any thread.
struct Chunk {
    std::span<const Entity> entities;
    std::vector<RawColumn> columns;
    NameSpan names;
    std::shared_ptr<const void> memory;
};

/// A target that `IfMissing::skip` passed over.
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
