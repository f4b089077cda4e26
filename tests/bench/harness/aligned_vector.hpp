#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include <sys/mman.h>

namespace bench {

/// On some processors the kernel copies at half its speed, unless the place in memory and the
/// place in the stream are a multiple of this apart.
inline constexpr std::size_t copy_alignment = 32;
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Gives the references what ecsd gives itself: aligned buffers, and huge pages for large ones.
template <class T>
struct TunedAllocator {
    using value_type = T;

    static T* allocate(std::size_t count) {
        void* const items = ::operator new(count * sizeof(T), alignment_for(count));
        if (is_large(count)) {
            ::madvise(items, count * sizeof(T), MADV_HUGEPAGE);
        }
        return static_cast<T*>(items);
    }
    static void deallocate(T* items, std::size_t count) {
        ::operator delete(items, alignment_for(count));
    }
    bool operator==(const TunedAllocator&) const = default;

private:
    static bool is_large(std::size_t count) { return count * sizeof(T) >= huge_page_bytes; }
    static std::align_val_t alignment_for(std::size_t count) {
        return std::align_val_t{is_large(count) ? huge_page_bytes : copy_alignment};
    }
};

/// For bytes that go to or come from a socket.
template <class T>
using AlignedVector = std::vector<T, TunedAllocator<T>>;

}  // namespace bench
