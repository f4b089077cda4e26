#pragma once

#include <cstdint>
#include <memory>

#include "journal/disk/disk.hpp"

namespace ecsd::journal {

/// Disk space that a file holds, to be given back when the disk is full and something must still be
/// written.
class SpareRoom {
public:
    explicit SpareRoom(Disk& disk) : disk_(disk) {}

    /// Holds exactly this much from now on. After a `DiskError` it holds what it did before.
    void hold(std::uint64_t bytes);

    /// Gives back all but `kept`. False if it had nothing to give.
    bool release(std::uint64_t kept = 0);

    std::uint64_t bytes() const noexcept { return bytes_; }

private:
    Disk& disk_;
    std::shared_ptr<File> file_;
    std::uint64_t bytes_ = 0;
};

}  // namespace ecsd::journal
