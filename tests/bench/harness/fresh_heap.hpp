#pragma once

#include <malloc.h>

namespace bench {

/// Gives freed memory back to the kernel. Work in this process then gets new pages, as a new server
/// does, and neither gains from nor pays for what another peer has freed.
inline void freshen_heap() {
#ifdef __GLIBC__
    ::malloc_trim(0);
#endif
}

}  // namespace bench
