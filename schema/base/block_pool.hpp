#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>

namespace ecsd {

/// Keeps freed blocks for the next allocation of about the same size. Not thread-safe.
///
/// Fresh memory costs a page fault every 4 KiB, which is more than copying into it does, and
/// `malloc` hands large blocks back to the system as soon as they are freed.
class BlockPool final : public std::pmr::memory_resource {
public:
    /// Smaller blocks go straight to `operator new`.
    static constexpr std::size_t min_pooled_bytes = 1024;
    static constexpr std::size_t max_alignment = 64;

    /// At most `max_idle_bytes` of freed blocks are kept. Pooled blocks come from `source`, which
    /// must outlive the pool.
    explicit BlockPool(std::size_t max_idle_bytes,
                       std::pmr::memory_resource* source = std::pmr::new_delete_resource())
        : source_(source), max_idle_bytes_(max_idle_bytes) {}
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;
    ~BlockPool() override;

    std::size_t used_bytes() const { return used_bytes_; }
    std::size_t idle_bytes() const { return idle_bytes_; }

    /// Frees the blocks that nobody has needed since the last call, and returns their bytes.
    std::size_t trim() noexcept;
    /// Frees every idle block, and returns their bytes.
    std::size_t release_idle() noexcept;

private:
    struct IdleBlock {
        IdleBlock* next;
    };

    struct SizeClass {
        std::size_t bytes = 0;
        IdleBlock* idle = nullptr;
        std::size_t idle_count = 0;
        /// The least that `idle_count` has been since the last trim.
        std::size_t unneeded_count = 0;
    };

    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    SizeClass& class_for(std::size_t bytes) noexcept;
    void* take(SizeClass& size_class) noexcept;

    /// Sixteen for each power of two, so that rounding up wastes at most a sixteenth.
    std::array<SizeClass, std::size_t{64} * 16> classes_{};
    std::pmr::memory_resource* source_;
    std::size_t max_idle_bytes_;
    std::size_t used_bytes_ = 0;
    std::size_t idle_bytes_ = 0;
};

}  // namespace ecsd
