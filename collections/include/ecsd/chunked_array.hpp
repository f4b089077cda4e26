#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/detail/index_iterator.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// A growable array whose elements never move.
///
/// References stay valid until their element is removed. The price is that there is no span over
/// the whole: sweep with `chunk(i)`.
///
/// Chunks come from a memory resource, which must outlive the array and follows its elements
/// through copies and moves. They are aligned for any scalar, so an array of bytes can hold other
/// types. With `std::dynamic_extent` the chunk size is a constructor argument.
template <class T, std::size_t ChunkSize = 1024>
class ChunkedArray {
    static_assert(ChunkSize > 0);

public:
    using value_type = T;
    using iterator = detail::IndexIterator<ChunkedArray, T>;
    using const_iterator = detail::IndexIterator<const ChunkedArray, const T>;

    ChunkedArray() noexcept
        requires(ChunkSize != std::dynamic_extent)
        : ChunkedArray(std::pmr::new_delete_resource()) {}

    explicit ChunkedArray(std::pmr::memory_resource* resource) noexcept
        requires(ChunkSize != std::dynamic_extent)
        : resource_(resource) {}

    /// `chunk_size` counts elements. Unless `ChunkSize` is dynamic, the two must agree.
    explicit ChunkedArray(std::size_t chunk_size, std::pmr::memory_resource* resource =
                                                      std::pmr::new_delete_resource()) noexcept
        : resource_(resource), chunk_size_(chunk_size) {
        invariant(ChunkSize == std::dynamic_extent ? chunk_size > 0 : chunk_size == ChunkSize,
                  "a chunk size is positive and agrees with the array's type");
    }

    ChunkedArray(const ChunkedArray& other)
        requires std::is_copy_constructible_v<T>
        : ChunkedArray(other.chunk_size(), other.resource_) {
        reserve(other.size_);
        for (std::size_t i = 0; i < other.chunk_count(); ++i) {
            const auto source = other.chunk(i);
            std::uninitialized_copy_n(source.data(), source.size(), chunks_[i]);
            size_ += source.size();
        }
    }

    ChunkedArray(ChunkedArray&& other) noexcept
        : chunks_(std::move(other.chunks_)),
          size_(std::exchange(other.size_, 0)),
          resource_(other.resource_),
          chunk_size_(other.chunk_size_) {}

    ChunkedArray& operator=(const ChunkedArray& other)
        requires std::is_copy_constructible_v<T>
    {
        if (this != &other) {
            *this = ChunkedArray(other);
        }
        return *this;
    }

    ChunkedArray& operator=(ChunkedArray&& source) noexcept {
        ChunkedArray other(std::move(source));
        std::swap(chunks_, other.chunks_);
        std::swap(size_, other.size_);
        std::swap(resource_, other.resource_);
        std::swap(chunk_size_, other.chunk_size_);
        return *this;
    }

    ~ChunkedArray() {
        clear();
        shrink_to_fit();
    }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t capacity() const noexcept { return chunks_.size() * chunk_size(); }
    std::pmr::memory_resource* resource() const noexcept { return resource_; }
    std::size_t memory_bytes() const noexcept {
        return chunks_.size() * chunk_bytes() + chunks_.capacity() * sizeof(void*);
    }

    T& operator[](std::size_t index) noexcept { return *address(index); }
    const T& operator[](std::size_t index) const noexcept { return *address(index); }
    T& back() noexcept { return *address(size_ - 1); }
    const T& back() const noexcept { return *address(size_ - 1); }

    iterator begin() noexcept { return {this, 0}; }
    iterator end() noexcept { return {this, size_}; }
    const_iterator begin() const noexcept { return {this, 0}; }
    const_iterator end() const noexcept { return {this, size_}; }

    std::size_t chunk_size() const noexcept {
        return ChunkSize == std::dynamic_extent ? chunk_size_ : ChunkSize;
    }

    /// How many chunks hold an element.
    std::size_t chunk_count() const noexcept { return chunks_for(size_); }

    /// The elements of a chunk below `chunk_count()`.
    std::span<T> chunk(std::size_t i) noexcept { return {chunks_[i], used_in(i)}; }
    std::span<const T> chunk(std::size_t i) const noexcept { return {chunks_[i], used_in(i)}; }

    /// The start of any reserved chunk, in use or not.
    T* chunk_data(std::size_t i) noexcept { return chunks_[i]; }
    const T* chunk_data(std::size_t i) const noexcept { return chunks_[i]; }

    void push_back(const T& value) { emplace_back(value); }
    void push_back(T&& value) { emplace_back(std::move(value)); }

    template <class... Args>
    T& emplace_back(Args&&... args) {
        reserve(size_ + 1);
        T* element = std::construct_at(address(size_), std::forward<Args>(args)...);
        ++size_;
        return *element;
    }

    void pop_back() noexcept {
        invariant(size_ > 0, "pop_back needs an element");
        truncate(size_ - 1);
    }

    void clear() noexcept { truncate(0); }

    void reserve(std::size_t count) {
        if (count > capacity()) [[unlikely]] {
            add_chunks(chunks_for(count));
        }
    }

    void resize(std::size_t count) {
        resize_with(count, [](T* at) { std::construct_at(at); });
    }
    void resize(std::size_t count, const T& value) {
        resize_with(count, [&](T* at) { std::construct_at(at, value); });
    }

    /// Like `resize`, but new trivially copyable elements hold whatever their memory last held,
    /// so within `capacity()` it takes constant time.
    void resize_for_overwrite(std::size_t count) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            reserve(count);
            size_ = count;
        } else {
            resize(count);
        }
    }

    /// Frees the chunks that hold no element.
    void shrink_to_fit() noexcept {
        while (capacity() - size_ >= chunk_size()) {
            resource_->deallocate(static_cast<void*>(chunks_.back()), chunk_bytes(), alignment());
            chunks_.pop_back();
        }
        if (chunks_.empty()) {
            chunks_ = std::vector<T*>();
        }
    }

private:
    static constexpr std::size_t alignment() noexcept {
        return std::max<std::size_t>(alignof(T), alignof(std::max_align_t));
    }

    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    std::size_t chunk_bytes() const noexcept { return chunk_size() * sizeof(T); }

    std::size_t chunks_for(std::size_t count) const noexcept {
        return count == 0 ? 0 : (count - 1) / chunk_size() + 1;
    }

    std::size_t used_in(std::size_t i) const noexcept {
        return std::min<std::size_t>(chunk_size(), size_ - i * chunk_size());
    }

    T* address(std::size_t index) const noexcept {
        return chunks_[index / chunk_size()] + index % chunk_size();
    }

    void add_chunks(std::size_t total) {
        if (total > chunks_.capacity()) {
            chunks_.reserve(std::max<std::size_t>(total, 2 * chunks_.capacity()));
        }
        while (chunks_.size() < total) {
            chunks_.push_back(static_cast<T*>(resource_->allocate(chunk_bytes(), alignment())));
        }
    }

    void truncate(std::size_t count) noexcept {
        if constexpr (!std::is_trivially_destructible_v<T>) {
            while (size_ > count) {
                std::destroy_at(address(--size_));
            }
        }
        size_ = count;
    }

    template <class Construct>
    void resize_with(std::size_t count, Construct construct) {
        reserve(count);
        const std::size_t old_size = size_;
        try {
            for (; size_ < count; ++size_) {
                construct(address(size_));
            }
        } catch (...) {
            truncate(old_size);
            throw;
        }
        truncate(count);
    }

    std::vector<T*> chunks_;
    std::size_t size_ = 0;
    std::pmr::memory_resource* resource_;
    std::size_t chunk_size_ = ChunkSize;
};

}  // namespace ecsd
