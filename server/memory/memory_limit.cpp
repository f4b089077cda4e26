#include "memory/memory_limit.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd::memory {
namespace {

/// Enough for any small request.
constexpr std::uint64_t small_request_bytes = mebibyte;

}  // namespace

std::uint64_t MemoryLimit::used_bytes() const noexcept {
    auto bytes = held_bytes();
    for (const BlockPool* pool : pools_) {
        bytes -= std::min<std::uint64_t>(bytes, pool->idle_bytes());
    }
    return bytes;
}

// Near the peak, each taker gets a part of what is left, so that it takes a great many to use it
// up.
std::uint64_t MemoryLimit::room(Use use, std::uint64_t used) const noexcept {
    const auto below = [used](std::uint64_t top) { return top - std::min(top, used); };
    const auto left = below(peak_factor * base_);
    switch (use) {
        case Use::growth:
            return below(bytes_);
        case Use::work:
            return std::max(below(2 * base_ + base_ / 2), std::min(small_request_bytes, left / 16));
        case Use::input:
            return left / 2;
        case Use::removal:
            break;
    }
    return std::max(left, small_request_bytes);
}

std::uint64_t MemoryLimit::room(Use use) const noexcept {
    return room(use, used_bytes());
}

Ceiling MemoryLimit::enforce(Use use) const noexcept {
    const auto used = used_bytes();
    return {used + room(use, used), use, pools_};
}

Error MemoryLimit::refusal(Use use) const {
    if (use == Use::growth) {
        return failure(ErrorCode::limit_exceeded,
                       "the world cannot grow: the server would hold more than {} (--max-memory); "
                       "reads and despawns go on",
                       byte_size(bytes_));
    }
    return failure(ErrorCode::limit_exceeded,
                   "this does not fit in {} of memory and its reserve (--max-memory); try again, "
                   "or do less at once",
                   byte_size(bytes_));
}

Error MemoryLimit::refusal(const std::bad_alloc& failed) const {
    if (const auto* reached = dynamic_cast<const CeilingReached*>(&failed)) {
        return refusal(reached->use());
    }
    return {ErrorCode::limit_exceeded,
            "the server is out of memory: the system gives it less than --max-memory allows"};
}

}  // namespace ecsd::memory
