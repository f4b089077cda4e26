#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace bench {

/// On some processors the kernel copies at half its speed, unless the place in memory and the
/// place in the stream are a multiple of this apart.
inline constexpr std::size_t copy_alignment = 32;

template <class T>
struct CopyAligned {
    using value_type = T;

    static T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{copy_alignment}));
    }
    static void deallocate(T* items, std::size_t /*count*/) {
        ::operator delete(items, std::align_val_t{copy_alignment});
    }
    bool operator==(const CopyAligned&) const = default;
};

/// For bytes that go to or come from a socket.
template <class T>
using AlignedVector = std::vector<T, CopyAligned<T>>;

}  // namespace bench
