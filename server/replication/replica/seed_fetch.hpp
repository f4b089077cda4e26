#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <ecsd/result.hpp>

#include "journal/environment.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

/// Stores a seed's snapshot under its unfinished name, a piece at a time and off the world's
/// thread. The last piece syncs the file, and checks it.
class SeedFetch {
public:
    /// `wake` is called when it has stopped being busy.
    SeedFetch(const journal::Environment& environment, const Seed& seed,
              std::function<void()> wake);
    SeedFetch(const SeedFetch&) = delete;
    SeedFetch& operator=(const SeedFetch&) = delete;

    const Seed& seed() const noexcept { return job_->seed; }
    bool is_busy() const noexcept { return *is_busy_; }

    // These are for when it is not busy.
    Result<void> add(std::span<const std::byte> piece);
    /// An error is the end of it.
    Result<bool> is_whole() const;

    /// Starts removing what it has stored.
    void discard();

private:
    /// The scheduler's work has it while the fetch is busy.
    struct Job {
        Seed seed;
        std::shared_ptr<journal::File> file{};
        std::uint64_t offset = 0;
        ByteWriter piece{};
        Result<void> outcome{};

        Result<void> begin(journal::Disk& disk);
        Result<void> write(journal::Disk& disk);
    };

    void post(Result<void> (Job::*step)(journal::Disk&));

    const journal::Environment& environment_;
    std::function<void()> wake_;
    std::shared_ptr<Job> job_;
    /// Work that ends after the fetch finds it gone.
    std::shared_ptr<bool> is_busy_ = std::make_shared<bool>();
};

}  // namespace ecsd::replication
