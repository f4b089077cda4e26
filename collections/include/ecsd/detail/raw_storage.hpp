#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>
#include <utility>

namespace ecsd::detail {

/// Room for `Count` objects, held inline. The owner constructs and destroys them.
template <class T, std::size_t Count = 1>
struct RawInline {
    T* data() noexcept { return reinterpret_cast<T*>(bytes); }
    const T* data() const noexcept { return reinterpret_cast<const T*>(bytes); }

    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    alignas(T) std::byte bytes[sizeof(T) * Count];
};

/// Owns untouched memory for `capacity()` objects. The owner constructs and destroys them.
template <class T>
class RawArray {
public:
    RawArray() = default;
    explicit RawArray(std::size_t capacity,
                      std::pmr::memory_resource* resource = std::pmr::new_delete_resource())
        : resource_(resource), capacity_(capacity) {
        if (capacity > PTRDIFF_MAX / element_bytes()) {
            throw std::bad_array_new_length();
        }
        if (capacity != 0) {
            data_ = static_cast<T*>(resource->allocate(bytes(), alignof(T)));
        }
    }
    RawArray(RawArray&& other) noexcept
        : resource_(other.resource_),
          data_(std::exchange(other.data_, nullptr)),
          capacity_(std::exchange(other.capacity_, 0)) {}
    RawArray& operator=(RawArray&& other) noexcept {
        RawArray taken(std::move(other));
        std::swap(resource_, taken.resource_);
        std::swap(data_, taken.data_);
        std::swap(capacity_, taken.capacity_);
        return *this;
    }
    ~RawArray() {
        if (data_ != nullptr) {
            resource_->deallocate(static_cast<void*>(data_), bytes(), alignof(T));
        }
    }

    T* data() const noexcept { return data_; }
    T& operator[](std::size_t index) const noexcept { return data_[index]; }
    std::size_t capacity() const noexcept { return capacity_; }
    std::size_t bytes() const noexcept { return capacity_ * element_bytes(); }

private:
    static constexpr std::size_t element_bytes() noexcept { return sizeof(RawInline<T>); }

    std::pmr::memory_resource* resource_ = nullptr;
    T* data_ = nullptr;
    std::size_t capacity_ = 0;
};

/// Moves `count` objects into raw memory, and leaves raw memory behind.
template <class T>
void relocate(T* from, std::size_t count, T* to) noexcept {
    static_assert(std::is_nothrow_move_constructible_v<T>,
                  "a container that moves its elements needs a noexcept move constructor");
    std::uninitialized_move_n(from, count, to);
    std::destroy_n(from, count);
}

}  // namespace ecsd::detail
