#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ecsd/detail/paged_index.hpp>
#include <ecsd/detail/raw_storage.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// Maps 32-bit keys to values, and keeps both packed for sweeping.
///
/// A new key goes last, and erasing moves the last into the gap. Any insertion, erasure or
/// `shrink_to_fit` invalidates references and spans.
template <class T>
class SparseSet {
public:
    SparseSet() noexcept : SparseSet(std::pmr::new_delete_resource()) {}

    /// All memory comes from `resource`, which must outlive the set and its copies.
    explicit SparseSet(std::pmr::memory_resource* resource) noexcept : index_(resource) {}

    SparseSet(const SparseSet& other)
        requires std::is_copy_constructible_v<T>
        : SparseSet(other.index_.resource()) {
        reserve(other.size_);
        for (std::size_t i = 0; i < other.size_; ++i) {
            try_emplace(other.key_at(i), other.value_at(i));
        }
    }

    SparseSet(SparseSet&& other) noexcept
        : index_(std::move(other.index_)),
          packed_(std::move(other.packed_)),
          size_(std::exchange(other.size_, 0)) {}

    SparseSet& operator=(const SparseSet& other)
        requires std::is_copy_constructible_v<T>
    {
        *this = SparseSet(other);
        return *this;
    }

    SparseSet& operator=(SparseSet&& source) noexcept {
        SparseSet other(std::move(source));
        std::swap(index_, other.index_);
        std::swap(packed_, other.packed_);
        std::swap(size_, other.size_);
        return *this;
    }

    ~SparseSet() { std::destroy_n(packed_.values.data(), size_); }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t capacity() const noexcept { return packed_.keys.capacity(); }
    std::size_t memory_bytes() const noexcept {
        return index_.memory_bytes() + packed_.keys.bytes() + packed_.values.bytes();
    }

    bool contains(std::uint32_t key) const noexcept { return index_.find(key) != absent; }

    const T* find(std::uint32_t key) const noexcept {
        const std::uint32_t index = index_.find(key);
        return index != absent ? packed_.values.data() + index : nullptr;
    }
    T* find(std::uint32_t key) noexcept { return const_cast<T*>(std::as_const(*this).find(key)); }

    std::optional<std::uint32_t> index_of(std::uint32_t key) const noexcept {
        const std::uint32_t index = index_.find(key);
        return index != absent ? std::optional(index) : std::nullopt;
    }

    std::uint32_t key_at(std::size_t index) const noexcept { return packed_.keys[index]; }
    T& value_at(std::size_t index) noexcept { return packed_.values[index]; }
    const T& value_at(std::size_t index) const noexcept { return packed_.values[index]; }

    std::span<const std::uint32_t> keys() const noexcept { return {packed_.keys.data(), size_}; }
    std::span<T> values() noexcept { return {packed_.values.data(), size_}; }
    std::span<const T> values() const noexcept { return {packed_.values.data(), size_}; }

    /// The key's value, and whether it is new. `args` are untouched if it is not.
    template <class... Args>
    std::pair<T*, bool> try_emplace(std::uint32_t key, Args&&... args) {
        if (T* existing = find(key)) {
            return {existing, false};
        }
        index_.reserve(key);
        if (size_ < capacity()) {
            std::construct_at(packed_.values.data() + size_, std::forward<Args>(args)...);
        } else {
            // Constructed before the others move, since `args` may refer to one of them.
            Packed larger = allocate(std::max<std::size_t>(least_capacity, 2 * size_));
            std::construct_at(larger.values.data() + size_, std::forward<Args>(args)...);
            move_into(std::move(larger));
        }
        packed_.keys[size_] = key;
        index_.insert(key, static_cast<std::uint32_t>(size_));
        return {packed_.values.data() + size_++, true};
    }

    bool erase(std::uint32_t key) noexcept {
        const std::uint32_t index = index_.find(key);
        if (index == absent) {
            return false;
        }
        index_.erase(key);
        std::destroy_at(packed_.values.data() + index);
        if (index != --size_) {
            detail::relocate(packed_.values.data() + size_, 1, packed_.values.data() + index);
            packed_.keys[index] = packed_.keys[size_];
            index_.update(packed_.keys[index], index);
        }
        return true;
    }

    /// Exchanges two packed positions. After re-adding an erased key, this restores the order.
    void swap_positions(std::size_t i, std::size_t j) noexcept {
        invariant(i < size_ && j < size_, "swapped positions are in use");
        if (i == j) {
            return;
        }
        using std::swap;
        swap(packed_.keys[i], packed_.keys[j]);
        swap(packed_.values[i], packed_.values[j]);
        index_.update(packed_.keys[i], static_cast<std::uint32_t>(i));
        index_.update(packed_.keys[j], static_cast<std::uint32_t>(j));
    }

    void clear() noexcept {
        for (const std::uint32_t key : keys()) {
            index_.erase(key);
        }
        std::destroy_n(packed_.values.data(), std::exchange(size_, 0));
    }

    /// Makes packed room. A new key may still allocate its index page.
    void reserve(std::size_t count) {
        if (count > capacity()) {
            move_into(allocate(count));
        }
    }

    /// Frees the packed room beyond `count` values, or beyond those that it has.
    void shrink_to(std::size_t count) {
        if (const auto kept = std::max<std::size_t>({least_capacity, size_, count});
            kept < capacity()) {
            move_into(allocate(kept));
        }
    }

    /// Frees all empty index pages but one, and packed room once three quarters of it is spare.
    /// Cheap enough to call after every change.
    void shrink_to_fit() noexcept {
        index_.shrink_to_fit();
        if (capacity() > least_capacity && size_ <= capacity() / 4) {
            try {
                shrink_to(2 * size_);
            } catch (const std::bad_alloc&) {
                return;  // The larger arrays still serve.
            }
        }
    }

private:
    static constexpr std::uint32_t absent = detail::PagedIndex::absent;
    static constexpr std::size_t least_capacity = 4;

    struct Packed {
        detail::RawArray<std::uint32_t> keys;
        detail::RawArray<T> values;
    };

    Packed allocate(std::size_t count) const {
        if (count > absent) {
            throw std::length_error("a SparseSet has room for at most 2^32 - 1 values");
        }
        Packed packed;
        packed.keys = detail::RawArray<std::uint32_t>(count, index_.resource());
        packed.values = detail::RawArray<T>(count, index_.resource());
        return packed;
    }

    void move_into(Packed target) noexcept {
        detail::relocate(packed_.keys.data(), size_, target.keys.data());
        detail::relocate(packed_.values.data(), size_, target.values.data());
        packed_ = std::move(target);
    }

    detail::PagedIndex index_;
    Packed packed_;
    std::size_t size_ = 0;
};

}  // namespace ecsd
