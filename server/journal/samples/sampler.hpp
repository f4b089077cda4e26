#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "commands/store.hpp"
#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/samples/sample_files.hpp"
#include "records/unsampled.hpp"

namespace ecsd::journal {

/// Takes a running server's samples, and gets them onto the disk.
///
/// A sample is written once the journal is synced up to its moment, so no crash leaves one whose
/// change is lost. Until it is synced too, no reply that waits for the disk is released: such a
/// reply vouches for every sampled write that is older than its interval.
///
/// While samples cannot be written, requests journal their sampled values like any other.
class Sampler {
public:
    static constexpr std::chrono::seconds pause_after_failure{1};

    struct Events {
        /// `released` or `unwritten_bytes` has changed.
        std::function<void()> on_progress;
        /// The disk had no room. This must not take a sample.
        std::function<void()> on_full;
        /// `taken_bytes` counts it already. This must not throw.
        std::function<void(const Record& sample)> on_taken;
        /// Some that were taken, here or by the leader, will never be on the disk.
        std::function<void()> on_lost;
    };

    /// `last` is the moment of the newest sample on the disk, or zero.
    Sampler(const Environment& environment, const commands::Store& store, Id lineage,
            const Ledger& ledger, Appender& appender, SampleFiles& files, Sequence last,
            const commands::WorldClock& clock, Events events);

    /// Null while samples cannot be written.
    records::Unsampled* unsampled() noexcept { return is_failing_ ? nullptr : &unsampled_; }
    void committed() noexcept;

    std::optional<WorldTime> next_due() const noexcept;
    /// For both, the world must be between requests.
    void take_due();
    void take_all();
    /// Takes every sampled value, written or not.
    void take_whole();
    /// Keeps a leader's sample, which the world has just been given. It must not be failing.
    void adopt(const Record& sample) { take(WorldTime::max(), &sample); }

    /// Calls `then` once all that has been taken is on the disk, or has failed to get there.
    void when_written(std::function<void()> then);

    /// A file ends with the sample that takes it past this.
    void limit_files_to(std::uint64_t bytes) noexcept { file_bytes_ = bytes; }

    /// Of the journal's synced records, the last that replies may show.
    std::uint64_t released(std::uint64_t synced_index) const noexcept {
        return queue_.empty() ? synced_index : queue_.front().released;
    }
    bool is_idle() const noexcept { return queue_.empty(); }
    bool is_failing() const noexcept { return is_failing_; }
    std::uint64_t unwritten_bytes() const noexcept { return unwritten_bytes_; }
    std::uint64_t taken_bytes() const noexcept { return taken_bytes_; }

private:
    struct Write {
        std::shared_ptr<File> file;
        FileHeader header;
        std::uint64_t offset = 0;
        Record record;
        ByteWriter payload;
        /// It has every sampled value.
        bool is_whole = false;
    };

    struct Pending {
        std::shared_ptr<const Write> write;
        /// What had been released when it was taken.
        std::uint64_t released = 0;
        std::vector<std::function<void()>> waiting{};
    };

    void take(WorldTime due_by, const Record* given = nullptr);
    void add_to_queue(WorldTime due_by, const Record* given);
    bool needs_new_file() const;
    void begin_file();
    bool reopen_file();
    void start_writing();
    static Result<void> write(Disk& disk, const Write& write);
    void finish(const Result<void>& written);
    void note_written(const Write& write);
    void give_up(const Error& error);

    const Environment& environment_;
    const commands::Store& store_;
    Id lineage_;
    const Ledger& ledger_;
    Appender& appender_;
    SampleFiles& files_;
    const commands::WorldClock& clock_;
    Events events_;

    records::Unsampled unsampled_;
    std::deque<Pending> queue_;
    std::uint64_t unwritten_bytes_ = 0;
    std::uint64_t taken_bytes_ = 0;
    Sequence last_taken_;
    Sequence last_written_;

    /// The newest file, while it takes samples.
    std::shared_ptr<File> file_;
    FileHeader header_;
    std::uint64_t count_ = 0;
    std::uint64_t first_sample_bytes_ = 0;
    std::uint64_t file_bytes_ = 0;

    /// From a failure until a sample of everything is on the disk.
    bool is_failing_ = false;
    std::optional<WorldTime> next_attempt_;
    bool wants_whole_ = false;
};

}  // namespace ecsd::journal
