#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/raw_bytes.hpp"
#include "records/varint.hpp"

// The encoding of everything that is stored: little-endian numbers with no padding, and text or
// bytes after their length. FlatBuffers would not do, since one record can pass its 2 GiB.

namespace ecsd::records {

/// A growing buffer that, unlike a vector, does not zero what is about to be written.
class ByteWriter {
public:
    ByteWriter() = default;
    ByteWriter(ByteWriter&& other) noexcept { *this = std::move(other); }
    ByteWriter& operator=(ByteWriter&& other) noexcept {
        data_ = std::move(other.data_);
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, 0);
        return *this;
    }

    std::span<const std::byte> bytes() const noexcept { return {data_.get(), size_}; }
    std::span<std::byte> bytes_to_change() noexcept { return {data_.get(), size_}; }
    std::size_t size() const noexcept { return size_; }

    /// Drops what lies beyond `size`, and keeps its memory.
    void truncate(std::size_t size) noexcept { size_ = size; }

    /// Keeps its memory, unless one large use has left it with a great deal.
    void clear() noexcept;

    /// Afterwards, adding that many bytes cannot throw.
    void reserve_more(std::size_t count) {
        if (count > capacity_ - size_) {
            grow(size_ + count);
        }
    }

    /// Room for `count` more bytes, valid until the next addition.
    std::byte* extend(std::size_t count) {
        reserve_more(count);
        return data_.get() + std::exchange(size_, size_ + count);
    }

    void raw(std::span<const std::byte> bytes) {
        if (!bytes.empty()) {
            std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
        }
    }

    template <class T>
        requires std::has_unique_object_representations_v<T>
    void put(const T& value) {
        std::memcpy(extend(sizeof value), &value, sizeof value);
    }

    void varint(std::uint64_t value) { store_varint(extend(varint_bytes(value)), value); }

    void count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }

    void blob(std::span<const std::byte> bytes) {
        count(bytes.size());
        raw(bytes);
    }
    void text(std::string_view text) { blob(std::as_bytes(std::span{text})); }

private:
    struct Free {
        void operator()(std::byte* data) const noexcept;
    };

    void grow(std::size_t least);

    std::unique_ptr<std::byte, Free> data_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Reads what a `ByteWriter` wrote. Past the end it gives zeros and stays failed, so a decoder
/// need only ask `ok()` before it acts.
class ByteReader {
public:
    explicit ByteReader(std::span<const std::byte> bytes) noexcept : rest_(bytes) {}

    bool ok() const noexcept { return ok_; }
    std::span<const std::byte> rest() const noexcept { return rest_; }
    void fail() noexcept {
        ok_ = false;
        rest_ = {};
    }

    std::span<const std::byte> raw(std::uint64_t count) noexcept {
        if (count > rest_.size()) {
            fail();
            return {};
        }
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }

    template <class T>
    T get() noexcept {
        T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): callers check an enum.
        if (const auto bytes = raw(sizeof value); !bytes.empty()) {
            std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
        }
        return value;
    }

    bool flag() noexcept { return get<std::uint8_t>() != 0; }

    std::uint64_t varint() noexcept {
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < rest_.size() && i < max_varint_bytes; ++i) {
            const auto byte = static_cast<std::uint64_t>(rest_[i]);
            value |= (byte & 0x7FU) << (7 * i);
            if (byte < 0x80) {
                rest_ = rest_.subspan(i + 1);
                return value;
            }
        }
        fail();
        return 0;
    }

    /// The length of a list whose items take at least `item_bytes` each.
    std::uint32_t count(std::size_t item_bytes) noexcept {
        const auto count = get<std::uint32_t>();
        if (count * item_bytes > rest_.size()) {
            fail();
            return 0;
        }
        return count;
    }

    std::span<const std::byte> blob() noexcept { return raw(get<std::uint32_t>()); }
    std::string_view text() noexcept { return as_text(blob()); }

private:
    std::span<const std::byte> rest_;
    bool ok_ = true;
};

}  // namespace ecsd::records
