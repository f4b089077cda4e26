#pragma once

#include <cstdint>
#include <new>
#include <string>

#include "base/protocol_limits.hpp"
#include "fuzz/target.hpp"
#include "memory/heap.hpp"

namespace ecsd::fuzz {

/// Changes a manifest, segment or snapshot. Mostly it changes a record and makes the checksums
/// agree; sometimes it changes bytes as a disk might.
void mutate_file(std::string& file, const std::string& donor, Random& random);

/// A few bytes in a record can describe a world of billions of slots, which no limit refuses. This
/// gives `work` a small heap, and is false if that ran out.
template <class Work>
bool within_memory(Work work) {
    try {
        const memory::Ceiling ceiling(memory::held_bytes() + 8 * mebibyte, memory::Use::work);
        return work();
    } catch (const std::bad_alloc&) {
        return false;
    }
}

}  // namespace ecsd::fuzz
