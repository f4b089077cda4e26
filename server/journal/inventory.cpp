#include "inventory.hpp"

#include <algorithm>

namespace ecsd::journal {
namespace {

constexpr std::size_t snapshots_always_kept = 2;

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
    return total_bytes(snapshots);
}

bool Inventory::is_snapshot_due(const Settings& settings, Sequence sequence, WallTime since,
                                WallTime now) const {
    const Snapshot last = snapshots.empty() ? Snapshot{.time = since} : snapshots.back();
    std::uint64_t bytes = 0;
    std::size_t files = 0;
    for (auto segment = segments.rbegin();
         segment != segments.rend() && segment->index >= last.index; ++segment) {
        bytes += segment->bytes;
        ++files;
    }
    return bytes >= std::max(settings.snapshot_bytes, last.bytes) || files >= max_files / 4 ||
           (sequence != last.sequence && last.time <= now - settings.snapshot_age);
}

std::vector<std::string> Inventory::prune(const Settings& settings, WallTime now) {
    std::vector<std::string> names;
    auto bytes = journal_bytes() + snapshot_bytes();
    while (snapshots.size() >= snapshots_always_kept) {
        // What goes next is the records before the first snapshot or, if there are none, that
        // snapshot and the records up to the second.
        const bool takes_snapshot =
            segments.empty() || segments.front().index >= snapshots.front().index;
        const Snapshot next_oldest = snapshots[takes_snapshot ? 1 : 0];
        const bool is_useless = !takes_snapshot && !starts_empty;
        const bool is_over = bytes > settings.retain_bytes ||
                             segments.size() + snapshots.size() > max_files ||
                             next_oldest.time < now - settings.retain_age;
        if (!(is_over || is_useless) ||
            (takes_snapshot && snapshots.size() == snapshots_always_kept)) {
            break;
        }
        if (takes_snapshot) {
            names.push_back(numbered_name(snapshot_prefix, snapshots.front().index));
            bytes -= snapshots.front().bytes;
            snapshots.pop_front();
        }
        for (; !segments.empty() && segments.front().index < next_oldest.index;
             segments.pop_front()) {
            names.push_back(numbered_name(segment_prefix, segments.front().index));
            bytes -= segments.front().bytes;
        }
        starts_empty = false;
    }
    return names;
}

}  // namespace ecsd::journal
