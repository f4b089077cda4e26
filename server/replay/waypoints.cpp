#include "replay/waypoints.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <new>
#include <vector>

#include "journal/files/snapshot.hpp"

namespace ecsd::replay {
namespace {

/// A gap between waypoints is this part of the way from it to the target.
constexpr std::uint64_t gap_part = 3;

/// It takes writes only at its end, which is how a snapshot is written.
class MemoryFile final : public journal::File {
public:
    std::uint64_t size() const override { return size_; }
    bool is_in_place() const override { return true; }

    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const override {
        std::size_t done = 0;
        while (done < bytes.size() && offset + done < size_) {
            const auto& [start, piece] = *std::prev(pieces_.upper_bound(offset + done));
            const auto rest = std::span{piece}.subspan(offset + done - start);
            const auto count = std::min(rest.size(), bytes.size() - done);
            std::ranges::copy(rest.first(count), bytes.subspan(done).begin());
            done += count;
        }
        return done;
    }

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        invariant(offset == size_, "a snapshot is written in order");
        pieces_[offset].assign(bytes.begin(), bytes.end());
        size_ += bytes.size();
    }

    void reserve(std::uint64_t /*size*/) override {
        invariant(false, "a snapshot reserves nothing");
    }
    void truncate(std::uint64_t /*size*/) override { invariant(false, "a snapshot is never cut"); }
    void sync() override {}

private:
    std::map<std::uint64_t, std::vector<std::byte>> pieces_;
    std::uint64_t size_ = 0;
};

}  // namespace

const Waypoints::Waypoint* Waypoints::before(Sequence target) const {
    const auto after = waypoints_.lower_bound(target);
    return after != waypoints_.begin() ? &std::prev(after)->second : nullptr;
}

void Waypoints::start_from(Sequence sequence) noexcept {
    last_ = sequence;
    gap_ = {};
}

void Waypoints::offer(const commands::Store& store, const journal::Ledger& ledger,
                      std::uint64_t next_offset, Sequence target) {
    const auto here = number(ledger.sequence);
    if (gap_ < std::max(limits_.least_gap, time_to_save_) ||
        (here - number(last_)) * gap_part < number(target) - here) {
        return;
    }
    start_from(ledger.sequence);
    if (waypoints_.contains(ledger.sequence) || store.world().memory_bytes() > limits_.bytes) {
        return;
    }
    try {
        const auto started = std::chrono::steady_clock::now();
        const auto file = std::make_shared<MemoryFile>();
        journal::write_snapshot(*file, store, ledger, {}, 0);
        waypoints_[ledger.sequence] = {
            {{}, "a snapshot in memory", file, ledger.index, journal::read_file_header(*file)},
            next_offset};
        // With no least gap, the way that they are spread does not depend on time at all.
        if (limits_.least_gap > Duration{}) {
            time_to_save_ = std::chrono::steady_clock::now() - started;
        }
    } catch (const std::bad_alloc&) {
        waypoints_.clear();
    }
    while (waypoints_.size() > limits_.count || bytes() > limits_.bytes) {
        drop_least_useful(target);
    }
}

std::uint64_t Waypoints::bytes() const {
    std::uint64_t total = 0;
    for (const auto& [sequence, waypoint] : waypoints_) {
        total += waypoint.snapshot.file->size();
    }
    return total;
}

// That is the one which is closest to the one before, for its distance from the target.
void Waypoints::drop_least_useful(Sequence target) {
    auto least = waypoints_.begin();
    double least_use = INFINITY;
    double previous = 0;
    for (auto each = waypoints_.begin(); each != waypoints_.end(); ++each) {
        const auto place = static_cast<double>(number(each->first));
        const double use =
            (place - previous) / (1 + std::abs(static_cast<double>(number(target)) - place));
        if (use < least_use) {
            least = each;
            least_use = use;
        }
        previous = place;
    }
    waypoints_.erase(least);
}

}  // namespace ecsd::replay
