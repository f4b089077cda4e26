#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace ecsd::detail {

/// Walks any container that has `operator[]`. `T` is const when `Container` is.
template <class Container, class T>
class IndexIterator {
public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    IndexIterator() = default;
    IndexIterator(Container* container, std::size_t index) noexcept
        : container_(container), index_(index) {}

    operator IndexIterator<const Container, const T>() const noexcept
        requires(!std::is_const_v<T>)
    {
        return {container_, index_};
    }

    T& operator*() const noexcept { return (*container_)[index_]; }
    T* operator->() const noexcept { return &**this; }
    T& operator[](difference_type offset) const noexcept { return *(*this + offset); }

    IndexIterator& operator+=(difference_type offset) noexcept {
        index_ += static_cast<std::size_t>(offset);
        return *this;
    }
    IndexIterator& operator-=(difference_type offset) noexcept { return *this += -offset; }
    IndexIterator& operator++() noexcept { return *this += 1; }
    IndexIterator& operator--() noexcept { return *this -= 1; }
    IndexIterator operator++(int) noexcept { return {container_, index_++}; }
    IndexIterator operator--(int) noexcept { return {container_, index_--}; }

    friend IndexIterator operator+(IndexIterator it, difference_type n) noexcept { return it += n; }
    friend IndexIterator operator+(difference_type n, IndexIterator it) noexcept { return it += n; }
    friend IndexIterator operator-(IndexIterator it, difference_type n) noexcept { return it -= n; }
    friend difference_type operator-(IndexIterator left, IndexIterator right) noexcept {
        return static_cast<difference_type>(left.index_ - right.index_);
    }
    friend auto operator<=>(const IndexIterator&, const IndexIterator&) = default;

private:
    Container* container_ = nullptr;
    std::size_t index_ = 0;
};

}  // namespace ecsd::detail
