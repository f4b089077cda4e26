#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ecsd/chunked_array.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// Owns values under small indices, and reuses the last released index first.
///
/// There are no generations, so an index must not leave its owner: once reused it names the new
/// value. References stay valid until their value is released.
template <class T>
class FreeList {
public:
    FreeList() noexcept = default;
    FreeList(const FreeList&) = default;
    FreeList(FreeList&& other) noexcept
        : slots_(std::move(other.slots_)),
          first_free_(std::exchange(other.first_free_, none)),
          size_(std::exchange(other.size_, 0)) {}

    FreeList& operator=(const FreeList& other)
        requires std::is_copy_constructible_v<T>
    {
        *this = FreeList(other);
        return *this;
    }

    FreeList& operator=(FreeList&& source) noexcept {
        FreeList other(std::move(source));
        std::swap(slots_, other.slots_);
        std::swap(first_free_, other.first_free_);
        std::swap(size_, other.size_);
        return *this;
    }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t memory_bytes() const noexcept { return slots_.memory_bytes(); }

    /// One past the highest index used since the last `clear`.
    std::uint32_t index_bound() const noexcept { return static_cast<std::uint32_t>(slots_.size()); }

    bool contains(std::uint32_t index) const noexcept {
        return index < slots_.size() && slots_[index].value.has_value();
    }

    T& operator[](std::uint32_t index) noexcept { return *slots_[index].value; }
    const T& operator[](std::uint32_t index) const noexcept { return *slots_[index].value; }

    /// Calls `visit(index, value)` in index order. It may release any value.
    template <class Visit>
    void for_each(Visit visit) {
        visit_live(*this, visit);
    }
    template <class Visit>
    void for_each(Visit visit) const {
        visit_live(*this, visit);
    }

    std::uint32_t insert(T value) { return emplace(std::move(value)); }

    template <class... Args>
    std::uint32_t emplace(Args&&... args) {
        std::uint32_t index = first_free_;
        if (index != none) {
            slots_[index].value.emplace(std::forward<Args>(args)...);
            first_free_ = slots_[index].next_free;
        } else {
            index = index_bound();
            if (index == none) {
                throw std::length_error("a FreeList has at most 2^32 - 1 values");
            }
            slots_.emplace_back(std::in_place, std::forward<Args>(args)...);
        }
        ++size_;
        return index;
    }

    /// Destroys the value. Aborts if there is none, as after an earlier release.
    void release(std::uint32_t index) noexcept {
        invariant(contains(index), "only an index in use is released");
        slots_[index].value.reset();
        slots_[index].next_free = std::exchange(first_free_, index);
        --size_;
    }

    void clear() noexcept {
        slots_.clear();
        first_free_ = none;
        size_ = 0;
    }

    /// Frees chunks beyond `index_bound()`.
    void shrink_to_fit() noexcept { slots_.shrink_to_fit(); }

private:
    static constexpr std::uint32_t none = UINT32_MAX;
    static constexpr std::size_t slots_per_chunk = 256;

    struct Slot {
        template <class... Args>
        explicit Slot(std::in_place_t tag, Args&&... args)
            : value(tag, std::forward<Args>(args)...) {}

        std::optional<T> value;
        std::uint32_t next_free = none;
    };

    template <class Self, class Visit>
    static void visit_live(Self& self, Visit& visit) {
        for (std::uint32_t index = 0; index < self.index_bound(); ++index) {
            if (self.contains(index)) {
                visit(index, self[index]);
            }
        }
    }

    ChunkedArray<Slot, slots_per_chunk> slots_;
    std::uint32_t first_free_ = none;
    std::uint32_t size_ = 0;
};

}  // namespace ecsd
