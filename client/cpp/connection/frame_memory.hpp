#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <mutex>

#include "base/block_pool.hpp"
#include "base/protocol_limits.hpp"
#include "cpp/connection/deadline.hpp"
#include "wire/frame.hpp"

namespace ecsd::detail {

/// A connection's pool of frames. It locks, because results may be destroyed on any thread.
class FrameMemory final : public std::pmr::memory_resource {
private:
    static constexpr std::size_t max_idle_bytes = 128 * mebibyte;
    /// Below this, it does not even read the clock.
    static constexpr std::size_t least_worth_trimming = 256 * kibibyte;
    static constexpr std::chrono::seconds trim_interval{5};

    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        const std::scoped_lock lock(mutex_);
        if (pool_.idle_bytes() >= least_worth_trimming && next_trim_.passed()) {
            pool_.trim();
            next_trim_ = Deadline(trim_interval);
        }
        return pool_.allocate(bytes, alignment);
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        const std::scoped_lock lock(mutex_);
        pool_.deallocate(block, bytes, alignment);
    }

    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    std::mutex mutex_;
    BlockPool pool_{max_idle_bytes};
    Deadline next_trim_{trim_interval};
};

/// A frame that keeps its pool alive.
struct SharedFrame {
    std::shared_ptr<FrameMemory> memory;
    Frame frame;
};

}  // namespace ecsd::detail
