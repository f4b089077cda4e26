// Sends every allocation of the daemon through the count that `--max-memory` limits. Each form is
// here, since a sanitizer's runtime would supply its own for any that is missing.

#include <cstddef>
#include <new>

#include "memory/heap.hpp"

namespace {

void* allocate_or_null(std::size_t bytes, std::size_t alignment) noexcept {
    try {
        return ecsd::memory::allocate(bytes, alignment);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved.
void* operator new(std::size_t bytes) {
    return ecsd::memory::allocate(bytes);
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return allocate_or_null(bytes, alignof(std::max_align_t));
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
    return ecsd::memory::allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
    return allocate_or_null(bytes, static_cast<std::size_t>(alignment));
}
void* operator new[](std::size_t bytes) {
    return ecsd::memory::allocate(bytes);
}
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return allocate_or_null(bytes, alignof(std::max_align_t));
}
void* operator new[](std::size_t bytes, std::align_val_t alignment) {
    return ecsd::memory::allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new[](std::size_t bytes, std::align_val_t alignment,
                     const std::nothrow_t& /*tag*/) noexcept {
    return allocate_or_null(bytes, static_cast<std::size_t>(alignment));
}

void operator delete(void* block) noexcept {
    ecsd::memory::release(block);
}
void operator delete(void* block, std::size_t /*bytes*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/,
                     const std::nothrow_t& /*tag*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block, std::size_t /*bytes*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block, std::align_val_t /*alignment*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block, std::size_t /*bytes*/,
                       std::align_val_t /*alignment*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block, const std::nothrow_t& /*tag*/) noexcept {
    ecsd::memory::release(block);
}
void operator delete[](void* block, std::align_val_t /*alignment*/,
                       const std::nothrow_t& /*tag*/) noexcept {
    ecsd::memory::release(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
