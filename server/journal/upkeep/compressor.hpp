#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/inventory.hpp"
#include "journal/settings.hpp"
#include "journal/upkeep/pruner.hpp"

namespace ecsd::journal {

/// Replaces segments that are no longer written by their compressed forms, one at a time.
///
/// The copy is written, synced and read back in a lane of its own. It then takes the original's
/// name, so a crash leaves one or the other, and whoever has the original open can go on reading.
class Compressor {
public:
    static constexpr std::chrono::seconds pause_after_failure{60};

    /// `on_done` is called whenever a segment has been replaced or given up.
    Compressor(const Environment& environment, const Settings& settings, Inventory& inventory,
               Appender& appender, Pruner& pruner, std::function<void()> on_done);
    Compressor(const Compressor&) = delete;
    Compressor& operator=(const Compressor&) = delete;
    ~Compressor() { cancel(); }

    /// Starts on a segment that is due, if its copy is sure to fit in `room`. It gives up one that
    /// has been pruned meanwhile.
    void look(std::uint64_t room);

    /// The work in progress soon ends, and gives its room back.
    void cancel() noexcept;

    bool is_busy() const noexcept { return job_ != nullptr; }

private:
    struct Job;

    /// Null if it has been pruned.
    Inventory::Segment* segment_of_job();
    void start(const Inventory::Segment& segment, std::uint64_t last_index);
    void replace();
    void finish(const Result<void>& result);

    const Environment& environment_;
    const Settings& settings_;
    Inventory& inventory_;
    Appender& appender_;
    Pruner& pruner_;
    std::function<void()> on_done_;

    std::shared_ptr<Job> job_;
    std::chrono::steady_clock::time_point paused_until_;
};

}  // namespace ecsd::journal
