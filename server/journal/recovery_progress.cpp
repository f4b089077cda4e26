#include "journal/recovery_progress.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "journal/segments/segment_reader.hpp"

namespace ecsd::journal {
namespace {

Sequence last_sequence(const Archive& archive) {
    const auto newest_first = std::views::reverse(archive.segments);
    const auto last = std::ranges::find_if(
        newest_first, [](const StoredFile& segment) { return segment.header.has_value(); });
    if (last == newest_first.end()) {
        return {};
    }
    SegmentReader reader(*last);
    const auto start = reader.find_start([](Place) { return true; });
    auto sequence = start.place.sequence;
    reader.seek(start.offset);
    while (const auto record = reader.next()) {
        sequence = record->sequence;
    }
    return sequence;
}

}  // namespace

RecoveryProgress::RecoveryProgress(const Environment& environment, const Archive& archive,
                                   const Ledger& start)
    : environment_(environment),
      archive_(archive),
      start_(start.sequence),
      next_report_(environment.steady_clock() + interval) {}

void RecoveryProgress::report(const Ledger& ledger) {
    const auto now = environment_.steady_clock();
    if (now < next_report_) {
        return;
    }
    next_report_ = now + interval;
    // Finding it reads a segment, which a quick recovery is spared.
    if (!end_) {
        end_ = last_sequence(archive_);
    }
    const auto done = number(ledger.sequence) - number(start_);
    const auto all = number(std::max(*end_, ledger.sequence)) - number(start_);
    environment_.log.write(log::Level::info,
                           fmt::format("recovering: replayed {} of {} changes", done, all));
}

}  // namespace ecsd::journal
