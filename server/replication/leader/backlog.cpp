#include "replication/leader/backlog.hpp"

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

namespace ecsd::replication {
namespace {

/// With what a small allocation wastes.
constexpr std::uint64_t entry_overhead_bytes = 256;

}  // namespace

void Backlog::add(const Record& record, Place place, std::uint64_t sample_bytes) noexcept {
    const auto cost = journal::stored_size(record.payload.size()) + entry_overhead_bytes;
    if (cost > most_bytes_) {
        clear(place);
        return;
    }
    while (bytes_ + cost > most_bytes_) {
        drop_before(first_ + 1);
    }
    try {
        Entry entry{record.kind, place, sample_bytes, {}};
        write_copy(entry.bytes, record);
        entries_.push_back(std::move(entry));
        bytes_ += cost;
    } catch (const std::bad_alloc&) {
        clear(place);
    }
}

void Backlog::clear(Place start) noexcept {
    drop_before(UINT64_MAX);
    ++first_;
    start_ = start;
}

void Backlog::drop_before(std::uint64_t serial) noexcept {
    for (; first_ < serial && !entries_.empty(); ++first_) {
        start_ = entries_.front().place;
        bytes_ -= entries_.front().bytes.size() + entry_overhead_bytes;
        entries_.pop_front();
    }
}

std::optional<std::uint64_t> Backlog::find(Place place, bool has_samples) const {
    if (start_.index > place.index || (!has_samples && start_.sequence >= place.sequence)) {
        return std::nullopt;
    }
    const auto found = std::ranges::partition_point(
        entries_, [&](const Entry& entry) { return entry.place.sequence < place.sequence; });
    return first_ + static_cast<std::size_t>(found - entries_.begin());
}

}  // namespace ecsd::replication
