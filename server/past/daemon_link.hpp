#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "journal/files/archive.hpp"
#include "net/readers/task.hpp"
#include "replay/recording.hpp"
#include "wire/frame.hpp"

namespace ecsd::past {

/// A reader's end of its socket to the daemon, and what it was given to do. Each call may block.
class DaemonLink {
public:
    /// Nothing if the daemon has gone.
    static std::optional<DaemonLink> accept();

    const net::ReaderTask& task() const noexcept { return task_; }
    /// Those of the client who asks.
    const access::SharedRights& rights() const noexcept { return rights_; }
    const Frame& question() const noexcept { return question_; }

    Result<journal::Archive> open_files() const;
    /// As far as this has heard that it is committed.
    Result<replay::Recording> open_recording(replay::Warn warn) const;

    /// For a feed: the index of the last committed record, once that is above `index`.
    std::optional<std::uint64_t> wait_beyond(std::uint64_t index);

private:
    net::ReaderTask task_;
    std::string path_;
    access::SharedRights rights_;
    Frame question_;
    std::uint64_t committed_ = 0;
    std::chrono::steady_clock::time_point last_news_;
};

/// False if the daemon has gone.
bool send_to_daemon(std::span<const std::byte> bytes);

}  // namespace ecsd::past
