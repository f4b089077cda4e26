#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <ecsd/detail/fixed_items.hpp>
#include <ecsd/detail/index_iterator.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// The newest `N` trivially copyable elements, held inline. Index 0 is the oldest.
///
/// The layout is fixed, so that stored bytes can be read as a ring:
///
///     offset 0                     uint32 size
///     offset 4                     uint32 head: element i is items[(head + i) % N]
///     offset max(8, alignof(T))    T items[N], then padding to a multiple of max(4, alignof(T))
///
/// Padding and unused items are zero, and an empty ring is all zeros. Equal rings may differ in
/// `head`, and so in their bytes.
template <class T, std::size_t N>
class alignas(detail::FixedItems<T, N, 8>::alignment) FixedRing {
public:
    using value_type = T;
    using iterator = detail::IndexIterator<FixedRing, T>;
    using const_iterator = detail::IndexIterator<const FixedRing, const T>;

    static constexpr std::size_t capacity() noexcept { return N; }
    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    bool full() const noexcept { return size_ >= N; }

    T& operator[](std::size_t index) noexcept { return items_.data()[position(index)]; }
    const T& operator[](std::size_t index) const noexcept { return items_.data()[position(index)]; }
    T& front() noexcept { return (*this)[0]; }
    const T& front() const noexcept { return (*this)[0]; }
    T& back() noexcept { return (*this)[size_ - 1]; }
    const T& back() const noexcept { return (*this)[size_ - 1]; }

    iterator begin() noexcept { return {this, 0}; }
    iterator end() noexcept { return {this, size_}; }
    const_iterator begin() const noexcept { return {this, 0}; }
    const_iterator end() const noexcept { return {this, size_}; }

    /// Overwrites the oldest element when full.
    void push(const T& value) noexcept {
        items_.store(position(size_), value);
        if (full()) {
            head_ = position(1);
        } else {
            ++size_;
        }
    }

    /// False when full.
    [[nodiscard]] bool try_push(const T& value) noexcept {
        if (full()) {
            return false;
        }
        push(value);
        return true;
    }

    void pop_front() noexcept {
        invariant(size_ > 0, "pop_front needs an element");
        items_.zero(position(0), 1);
        head_ = --size_ == 0 ? 0 : position(1);
    }

    void clear() noexcept { *this = {}; }

    friend bool operator==(const FixedRing& left, const FixedRing& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end());
    }

private:
    std::uint32_t position(std::size_t index) const noexcept {
        return static_cast<std::uint32_t>((head_ + index) % N);
    }

    std::uint32_t size_ = 0;
    std::uint32_t head_ = 0;
    detail::FixedItems<T, N, 8> items_;
};

}  // namespace ecsd
