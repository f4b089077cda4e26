#include "support/allocations.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace ecsd::test {
namespace {

thread_local std::size_t calls = 0;
thread_local std::size_t call_to_fail = 0;

void* allocate(std::size_t bytes, std::size_t alignment) {
    void* memory = nullptr;
    if (++calls == call_to_fail ||
        posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) {
        throw std::bad_alloc();
    }
    return memory;
}

}  // namespace

std::size_t allocation_count() {
    return calls;
}

FailingAllocation::FailingAllocation(std::size_t allowed) : failing_call_(calls + allowed + 1) {
    call_to_fail = failing_call_;
}

FailingAllocation::~FailingAllocation() {
    call_to_fail = 0;
}

bool FailingAllocation::failed() const {
    return calls >= failing_call_;
}

}  // namespace ecsd::test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved.
void* operator new(std::size_t bytes) {
    return ecsd::test::allocate(bytes, alignof(std::max_align_t));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return std::malloc(bytes);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
    return ecsd::test::allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
