#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <ecsd/detail/index_iterator.hpp>
#include <ecsd/detail/raw_storage.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// A queue of fixed capacity that keeps the newest values. Index 0 is the oldest.
///
/// The constructor allocates once and leaves the memory untouched, so unused capacity is not
/// resident. References stay valid until their value is popped or overwritten.
template <class T>
class RingBuffer {
public:
    using value_type = T;
    using iterator = detail::IndexIterator<RingBuffer, T>;
    using const_iterator = detail::IndexIterator<const RingBuffer, const T>;

    /// With a capacity of zero, as after a move, every pushed value counts as overwritten.
    explicit RingBuffer(std::size_t capacity) : items_(capacity) {}

    RingBuffer(const RingBuffer& other)
        requires std::is_copy_constructible_v<T>
        : RingBuffer(other.capacity()) {
        for (const T& value : other) {
            try_push(value);
        }
        overwritten_ = other.overwritten_;
    }

    RingBuffer(RingBuffer&& other) noexcept
        : items_(std::move(other.items_)),
          head_(std::exchange(other.head_, 0)),
          size_(std::exchange(other.size_, 0)),
          overwritten_(std::exchange(other.overwritten_, 0)) {}

    RingBuffer& operator=(const RingBuffer& other)
        requires std::is_copy_constructible_v<T>
    {
        *this = RingBuffer(other);
        return *this;
    }

    RingBuffer& operator=(RingBuffer&& source) noexcept {
        RingBuffer other(std::move(source));
        std::swap(items_, other.items_);
        std::swap(head_, other.head_);
        std::swap(size_, other.size_);
        std::swap(overwritten_, other.overwritten_);
        return *this;
    }

    ~RingBuffer() { clear(); }

    std::size_t size() const noexcept { return size_; }
    std::size_t capacity() const noexcept { return items_.capacity(); }
    bool empty() const noexcept { return size_ == 0; }
    bool full() const noexcept { return size_ == capacity(); }

    /// How many values `push` has ever displaced. Popping and clearing do not count.
    std::uint64_t overwritten() const noexcept { return overwritten_; }

    T& operator[](std::size_t index) noexcept { return items_[position(index)]; }
    const T& operator[](std::size_t index) const noexcept { return items_[position(index)]; }
    T& front() noexcept { return items_[head_]; }
    const T& front() const noexcept { return items_[head_]; }
    T& back() noexcept { return (*this)[size_ - 1]; }
    const T& back() const noexcept { return (*this)[size_ - 1]; }

    iterator begin() noexcept { return {this, 0}; }
    iterator end() noexcept { return {this, size_}; }
    const_iterator begin() const noexcept { return {this, 0}; }
    const_iterator end() const noexcept { return {this, size_}; }

    /// Overwrites the oldest value when full.
    void push(T value) noexcept(std::is_nothrow_move_constructible_v<T>) {
        if (full()) {
            ++overwritten_;
            if (empty()) {
                return;
            }
            pop_front();
        }
        try_push(std::move(value));
    }

    /// False, with `value` untouched, when full.
    template <class Value = T>
    bool try_push(Value&& value) {
        if (full()) {
            return false;
        }
        std::construct_at(items_.data() + position(size_), std::forward<Value>(value));
        ++size_;
        return true;
    }

    void pop_front() noexcept {
        invariant(size_ > 0, "pop_front needs an element");
        std::destroy_at(items_.data() + head_);
        head_ = position(1);
        --size_;
    }

    void clear() noexcept {
        while (size_ > 0) {
            pop_front();
        }
    }

private:
    std::size_t position(std::size_t index) const noexcept {
        const std::size_t unwrapped = head_ + index;
        return unwrapped < capacity() ? unwrapped : unwrapped - capacity();
    }

    detail::RawArray<T> items_;
    std::size_t head_ = 0;
    std::size_t size_ = 0;
    std::uint64_t overwritten_ = 0;
};

}  // namespace ecsd
