#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "journal/appender.hpp"
#include "journal/environment.hpp"

namespace ecsd::journal {

struct SampleFile {
    /// The moment of its first sample.
    Sequence first{};
    /// With the samples that are on their way to it.
    std::uint64_t bytes = 0;
    /// Its first sample is on the disk, so recovery needs no earlier file.
    bool is_started = true;

    std::string name() const { return numbered_name(samples_prefix, number(first)); }
};

/// The files of samples that a running server has, oldest first. It removes those that can go.
class SampleFiles {
public:
    /// Every start makes a file, and tools hold all files open.
    static constexpr std::size_t max_count = 512;

    /// `on_done` is called when removals that were started have ended.
    SampleFiles(const Environment& environment, Appender& appender, std::deque<SampleFile> files,
                std::function<void()> on_done);

    const std::deque<SampleFile>& list() const noexcept { return files_; }
    std::uint64_t bytes() const;
    /// Of those that recovery cannot need.
    std::uint64_t prunable_bytes() const;

    void add(Sequence first) { files_.push_back({first, file_header_bytes, false}); }
    SampleFile& newest() { return files_.back(); }
    void note_started(Sequence first);
    /// What was on its way to a file from this offset on has not arrived.
    void cut_back(Sequence first, std::uint64_t offset);
    /// Removes the files that have no sample on the disk, and never will.
    void drop_unstarted();

    /// Starts removing what is beyond a size, or from before the oldest moment of the journal.
    void keep_limits(std::uint64_t most_bytes, Sequence oldest);
    /// Starts removing this much, or all that can go. False if that is nothing.
    bool give_way(std::uint64_t bytes);
    /// The same on this thread, and it says how much went. It may throw a `DiskError`.
    std::uint64_t give_way_now(std::uint64_t bytes);

    bool is_busy() const noexcept { return removals_ > 0; }

private:
    bool can_oldest_go() const { return files_.size() > 1 && files_[1].is_started; }
    void start_removing(const SampleFile& file);

    const Environment& environment_;
    Appender& appender_;
    std::deque<SampleFile> files_;
    std::function<void()> on_done_;
    std::size_t removals_ = 0;
};

}  // namespace ecsd::journal
