#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include <ecsd/detail/raw_storage.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// A vector that holds its first `N` elements inline, and moves them all to the heap beyond that.
///
/// It is contiguous, and converts to `std::span`. References are invalidated as in `std::vector`,
/// and also by moving the list.
template <class T, std::size_t N>
class SmallList {
    static_assert(N > 0);

public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    SmallList() noexcept { data_ = inline_.data(); }
    SmallList(std::initializer_list<T> values) : SmallList(values.begin(), values.end()) {}

    template <std::input_iterator Iterator>
    SmallList(Iterator first, Iterator last) : SmallList() {
        if constexpr (std::forward_iterator<Iterator>) {
            reserve(static_cast<std::size_t>(std::distance(first, last)));
        }
        for (; first != last; ++first) {
            emplace_back(*first);
        }
    }

    SmallList(const SmallList& other)
        requires std::is_copy_constructible_v<T>
        : SmallList(other.begin(), other.end()) {}

    SmallList(SmallList&& other) noexcept : SmallList() { take(other); }

    SmallList& operator=(const SmallList& other)
        requires std::is_copy_constructible_v<T>
    {
        if (this != &other) {
            *this = SmallList(other);
        }
        return *this;
    }

    SmallList& operator=(SmallList&& source) noexcept {
        SmallList other(std::move(source));
        clear();
        take(other);
        return *this;
    }

    ~SmallList() { clear(); }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t capacity() const noexcept { return std::max<std::size_t>(N, heap_.capacity()); }

    T* data() noexcept { return data_; }
    const T* data() const noexcept { return data_; }
    T* begin() noexcept { return data_; }
    const T* begin() const noexcept { return data_; }
    T* end() noexcept { return data_ + size_; }
    const T* end() const noexcept { return data_ + size_; }

    T& operator[](std::size_t index) noexcept { return data_[index]; }
    const T& operator[](std::size_t index) const noexcept { return data_[index]; }
    T& front() noexcept { return data_[0]; }
    const T& front() const noexcept { return data_[0]; }
    T& back() noexcept { return data_[size_ - 1]; }
    const T& back() const noexcept { return data_[size_ - 1]; }

    void push_back(const T& value) { emplace_back(value); }
    void push_back(T&& value) { emplace_back(std::move(value)); }

    template <class... Args>
    T& emplace_back(Args&&... args) {
        if (size_ < capacity()) {
            std::construct_at(end(), std::forward<Args>(args)...);
        } else {
            // Constructed before the others move, since `args` may refer to one of them.
            detail::RawArray<T> larger(2 * size_);
            std::construct_at(larger.data() + size_, std::forward<Args>(args)...);
            move_into(std::move(larger));
        }
        return data_[size_++];
    }

    T* insert(const T* position, T value) {
        const std::ptrdiff_t index = position - data_;
        emplace_back(std::move(value));
        std::rotate(begin() + index, end() - 1, end());
        return begin() + index;
    }

    T* erase(const T* position) noexcept { return erase(position, position + 1); }

    T* erase(const T* first, const T* last) noexcept {
        invariant(begin() <= first && first <= last && last <= end(), "erased elements exist");
        T* gap = data_ + (first - data_);
        if (first != last) {
            std::move(gap + (last - first), end(), gap);
            truncate(size_ - static_cast<std::size_t>(last - first));
        }
        return gap;
    }

    void pop_back() noexcept {
        invariant(size_ > 0, "pop_back needs an element");
        truncate(size_ - 1);
    }

    void clear() noexcept { truncate(0); }

    void resize(std::size_t count) {
        if (count <= size_) {
            truncate(count);
            return;
        }
        if (count > capacity()) {
            reserve(std::max<std::size_t>(count, 2 * size_));
        }
        std::uninitialized_value_construct_n(end(), count - size_);
        size_ = count;
    }

    void reserve(std::size_t count) {
        if (count > capacity()) {
            move_into(detail::RawArray<T>(count));
        }
    }

    /// Goes back to inline storage if the elements fit there.
    void shrink_to_fit() {
        if (size_ < heap_.capacity()) {
            move_into(detail::RawArray<T>(size_ > N ? size_ : 0));
        }
    }

    friend bool operator==(const SmallList& left, const SmallList& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end());
    }

private:
    void truncate(std::size_t count) noexcept {
        std::destroy(data_ + count, end());
        size_ = count;
    }

    /// An empty `target` stands for the inline storage.
    void move_into(detail::RawArray<T> target) noexcept {
        T* destination = target.capacity() != 0 ? target.data() : inline_.data();
        detail::relocate(data_, size_, destination);
        data_ = destination;
        heap_ = std::move(target);
    }

    /// This list must be empty.
    void take(SmallList& other) noexcept {
        heap_ = std::move(other.heap_);
        size_ = std::exchange(other.size_, 0);
        data_ = std::exchange(other.data_, other.inline_.data());
        if (heap_.capacity() == 0) {
            data_ = inline_.data();
            detail::relocate(other.data_, std::min<std::size_t>(size_, N), data_);
        }
    }

    detail::RawInline<T, N> inline_;
    T* data_;
    std::size_t size_ = 0;
    detail::RawArray<T> heap_;
};

}  // namespace ecsd
