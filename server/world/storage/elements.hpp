#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ecsd::world {

/// A view of one entity's elements, inline or in a block. Index 0 is the oldest.
///
/// They lie in a ring, so the oldest can go with no copy. Only a `fixed_list` has no head, and
/// moves the rest down.
class Elements {
public:
    /// None, and no room for any.
    Elements() = default;
    Elements(std::byte* items, std::uint32_t element_bytes, std::uint32_t capacity,
             std::uint32_t* size, std::uint32_t* head) noexcept
        : items_(items),
          size_(size),
          head_(head),
          element_bytes_(element_bytes),
          capacity_(capacity) {}

    std::uint32_t size() const noexcept { return size_ != nullptr ? *size_ : 0; }
    std::size_t size_bytes() const noexcept { return bytes_of(size()); }
    /// How many there is room for where they now lie.
    std::uint32_t capacity() const noexcept { return capacity_; }

    /// `index` is at most the capacity.
    const std::byte* at(std::uint32_t index) const noexcept { return address(position(index)); }

    /// Calls `visit(bytes, count)` for a range, in at most two pieces.
    template <class Visit>
    void for_each_piece(std::uint32_t first, std::uint32_t count, Visit visit) const {
        if (count == 0) {
            return;
        }
        const auto start = position(first);
        const auto piece = std::min(count, capacity_ - start);
        visit(address(start), piece);
        if (piece < count) {
            visit(items_, count - piece);
        }
    }

    /// Returns the end of what it wrote.
    std::byte* read(std::uint32_t first, std::uint32_t count, std::byte* to) const noexcept {
        for_each_piece(first, count, [&](const std::byte* from, std::uint32_t piece) {
            std::memcpy(to, from, bytes_of(piece));
            to += bytes_of(piece);
        });
        return to;
    }

    void write(std::uint32_t first, std::uint32_t count, const std::byte* from) noexcept {
        for_each_piece(first, count, [&](std::byte* to, std::uint32_t piece) {
            std::memcpy(to, from, bytes_of(piece));
            from += bytes_of(piece);
        });
    }

    /// There must be room.
    void insert(std::uint32_t index, std::uint32_t count, const std::byte* from) noexcept {
        if (count == 0) {
            return;
        }
        if (index < *size_ && index == 0 && head_ != nullptr) {
            *head_ = position(capacity_ - count);
        } else if (index < *size_) {
            move_up(index, count);
        }
        *size_ += count;
        write(index, count, from);
    }

    void erase(std::uint32_t index, std::uint32_t count) noexcept {
        if (count == 0) {
            return;
        }
        if (index == 0 && head_ != nullptr) {
            *head_ = position(count);
        } else {
            move_down(index + count, count);
        }
        *size_ -= count;
    }

    /// The index of the oldest element with these bytes, or `size()`.
    std::uint32_t find(const std::byte* element) const noexcept;

private:
    std::size_t bytes_of(std::uint32_t count) const noexcept {
        return std::size_t{count} * element_bytes_;
    }
    std::byte* address(std::uint32_t position) const noexcept {
        return items_ + bytes_of(position);
    }
    std::uint32_t position(std::uint32_t index) const noexcept {
        const auto sum = index + (head_ != nullptr ? *head_ : 0);
        return sum >= capacity_ ? sum - capacity_ : sum;
    }

    // Each moves all the elements from `first` on.
    void move_up(std::uint32_t first, std::uint32_t distance) noexcept;
    void move_down(std::uint32_t first, std::uint32_t distance) noexcept;

    std::byte* items_ = nullptr;
    std::uint32_t* size_ = nullptr;
    std::uint32_t* head_ = nullptr;
    std::uint32_t element_bytes_ = 0;
    std::uint32_t capacity_ = 0;
};

/// What an edit does to one collection: `removed` elements go from `index`, and then `added` come
/// in at `place`.
struct Splice {
    std::uint32_t index = 0;
    std::uint32_t removed = 0;
    std::uint32_t place = 0;
    std::uint32_t added = 0;

    bool overwrites() const noexcept { return place == index && added == removed; }

    /// Copies the removed elements to `saved`.
    void apply(Elements elements, const std::byte* from, std::byte* saved) const noexcept {
        elements.read(index, removed, saved);
        if (overwrites()) {
            elements.write(index, added, from);
        } else {
            elements.erase(index, removed);
            elements.insert(place, added, from);
        }
    }

    void reverse(Elements elements, const std::byte* saved) const noexcept {
        if (overwrites()) {
            elements.write(index, removed, saved);
        } else {
            elements.erase(place, added);
            elements.insert(index, removed, saved);
        }
    }
};

}  // namespace ecsd::world
