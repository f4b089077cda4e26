#include "journal/inventory.hpp"

#include <algorithm>

namespace ecsd::journal {
namespace {

/// So that there is one to fall back to.
constexpr std::size_t snapshots_kept = 2;

template <class Files>
std::uint64_t total_bytes(const Files& files) {
    std::uint64_t bytes = 0;
    for (const auto& file : files) {
        bytes += file.bytes;
    }
    return bytes;
}

}  // namespace

std::uint64_t Inventory::journal_bytes() const {
    return total_bytes(segments);
}

std::uint64_t Inventory::snapshot_bytes() const {
    return total_bytes(snapshots) + checkpoint.value_or(Snapshot{}).bytes;
}

std::deque<Inventory::Segment>::const_iterator Inventory::tail() const {
    return std::ranges::lower_bound(segments, newest_snapshot().index, {}, &Segment::index);
}

std::uint64_t Inventory::tail_bytes() const {
    std::uint64_t bytes = 0;
    std::for_each(tail(), segments.end(), [&](const Segment& segment) { bytes += segment.bytes; });
    return bytes;
}

double Inventory::kept_part() const {
    std::uint64_t kept = 0;
    std::uint64_t saved = 0;
    for (const Segment& segment : segments) {
        kept += segment.saved_bytes > 0 ? segment.bytes : 0;
        saved += segment.saved_bytes;
    }
    return saved == 0 ? 1 : static_cast<double>(kept) / static_cast<double>(kept + saved);
}

std::uint64_t Inventory::prunable_bytes() const {
    return journal_bytes() - tail_bytes() + total_bytes(snapshots) - newest_snapshot().bytes;
}

std::vector<Inventory::Entry> Inventory::essentials() const {
    std::vector<Entry> entries;
    if (!snapshots.empty()) {
        entries.push_back(
            {numbered_name(snapshot_prefix, snapshots.back().index), snapshots.back().bytes});
    }
    std::for_each(tail(), segments.end(), [&](const Segment& segment) {
        entries.push_back({numbered_name(segment_prefix, segment.index), segment.bytes});
    });
    return entries;
}

bool Inventory::is_snapshot_due(const Settings& settings, Sequence sequence, WorldTime now) const {
    const Snapshot last = newest_snapshot();
    auto grown = tail_bytes();
    std::for_each(tail(), segments.end(),
                  [&](const Segment& segment) { grown += segment.saved_bytes; });
    return grown >= std::max(settings.snapshot_bytes, last.bytes) ||
           static_cast<std::size_t>(segments.end() - tail()) >= max_files / 4 ||
           (sequence != last.sequence && now - last.world_time >= settings.snapshot_age);
}

std::size_t Inventory::snapshots_to_go() const {
    return segments.empty() || segments.front().index >= snapshots.front().index ? 1 : 0;
}

std::uint64_t Inventory::take_oldest(std::vector<std::string>& names) {
    std::uint64_t bytes = 0;
    if (snapshots_to_go() > 0) {
        names.push_back(numbered_name(snapshot_prefix, snapshots.front().index));
        bytes += snapshots.front().bytes;
        snapshots.pop_front();
    }
    for (; !segments.empty() && segments.front().index < snapshots.front().index;
         segments.pop_front()) {
        names.push_back(numbered_name(segment_prefix, segments.front().index));
        bytes += segments.front().bytes;
    }
    starts_empty = false;
    return bytes;
}

std::vector<std::string> Inventory::prune(const Settings& settings, WorldTime now) {
    std::vector<std::string> names;
    auto bytes = journal_bytes() + total_bytes(snapshots);
    while (!snapshots.empty() && snapshots.size() - snapshots_to_go() >= snapshots_kept) {
        const bool is_useless = snapshots_to_go() == 0 && !starts_empty;
        const bool is_over = bytes > settings.retain_bytes ||
                             segments.size() + snapshots.size() > max_files ||
                             now - snapshots[snapshots_to_go()].world_time > settings.retain_age;
        if (!is_over && !is_useless) {
            break;
        }
        bytes -= take_oldest(names);
    }
    return names;
}

std::vector<std::string> Inventory::prune_bytes(std::uint64_t wanted) {
    std::vector<std::string> names;
    for (std::uint64_t freed = 0;
         freed < wanted && !snapshots.empty() && snapshots.size() > snapshots_to_go();) {
        freed += take_oldest(names);
    }
    return names;
}

}  // namespace ecsd::journal
