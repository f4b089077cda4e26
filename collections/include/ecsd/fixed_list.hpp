#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <ecsd/detail/fixed_items.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// Up to `N` trivially copyable elements, held inline. It refuses more.
///
/// The layout is fixed, so that stored bytes can be read as a list:
///
///     offset 0                     uint32 size
///     offset max(4, alignof(T))    T items[N], then padding to a multiple of that offset
///
/// Padding and unused items are zero, so all zeros is empty and equal lists have equal bytes
/// (unless `T` has padding of its own).
template <class T, std::size_t N>
class alignas(detail::FixedItems<T, N, 4>::alignment) FixedList {
public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    static constexpr std::size_t capacity() noexcept { return N; }
    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    bool full() const noexcept { return size_ >= N; }

    T* data() noexcept { return items_.data(); }
    const T* data() const noexcept { return items_.data(); }
    T* begin() noexcept { return data(); }
    const T* begin() const noexcept { return data(); }
    T* end() noexcept { return data() + size_; }
    const T* end() const noexcept { return data() + size_; }

    T& operator[](std::size_t index) noexcept { return data()[index]; }
    const T& operator[](std::size_t index) const noexcept { return data()[index]; }
    T& front() noexcept { return data()[0]; }
    const T& front() const noexcept { return data()[0]; }
    T& back() noexcept { return data()[size_ - 1]; }
    const T& back() const noexcept { return data()[size_ - 1]; }

    /// False when full.
    [[nodiscard]] bool try_push_back(const T& value) noexcept {
        if (full()) {
            return false;
        }
        items_.store(size_++, value);
        return true;
    }

    void pop_back() noexcept {
        invariant(size_ > 0, "pop_back needs an element");
        items_.zero(--size_, 1);
    }

    /// Keeps the order of the rest.
    T* erase(const T* position) noexcept {
        const auto index = static_cast<std::size_t>(position - data());
        invariant(index < size_, "an erased element exists");
        items_.move(index + 1, size_ - index - 1, index);
        pop_back();
        return data() + index;
    }

    void clear() noexcept { *this = {}; }

    friend bool operator==(const FixedList& left, const FixedList& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end());
    }

private:
    std::uint32_t size_ = 0;
    detail::FixedItems<T, N, 4> items_;
};

}  // namespace ecsd
