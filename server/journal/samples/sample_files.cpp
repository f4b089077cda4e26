#include "journal/samples/sample_files.hpp"

#include <algorithm>
#include <utility>

#include "journal/upkeep/chore.hpp"

namespace ecsd::journal {

SampleFiles::SampleFiles(const Environment& environment, Appender& appender,
                         std::deque<SampleFile> files, std::function<void()> on_done)
    : environment_(environment),
      appender_(appender),
      files_(std::move(files)),
      on_done_(std::move(on_done)) {}

std::uint64_t SampleFiles::bytes() const {
    std::uint64_t total = 0;
    for (const SampleFile& file : files_) {
        total += file.bytes;
    }
    return total;
}

std::uint64_t SampleFiles::prunable_bytes() const {
    std::uint64_t total = 0;
    for (std::size_t next = 1; next < files_.size() && files_[next].is_started; ++next) {
        total += files_[next - 1].bytes;
    }
    return total;
}

void SampleFiles::note_started(Sequence first) {
    std::ranges::find(files_, first, &SampleFile::first)->is_started = true;
}

void SampleFiles::cut_back(Sequence first, std::uint64_t offset) {
    auto& bytes = std::ranges::find(files_, first, &SampleFile::first)->bytes;
    bytes = std::min(bytes, offset);
}

void SampleFiles::drop_unstarted() {
    for (; !files_.empty() && !files_.back().is_started; files_.pop_back()) {
        start_removing(files_.back());
    }
}

void SampleFiles::keep_limits(std::uint64_t most_bytes, Sequence oldest) {
    for (auto total = bytes();
         can_oldest_go() &&
         (total > most_bytes || files_[1].first <= oldest || files_.size() > max_count);
         files_.pop_front()) {
        total -= files_.front().bytes;
        start_removing(files_.front());
    }
}

bool SampleFiles::give_way(std::uint64_t bytes) {
    const auto total = this->bytes();
    if (bytes == 0 || !can_oldest_go()) {
        return false;
    }
    keep_limits(total - std::min(total, bytes), Sequence{});
    return true;
}

std::uint64_t SampleFiles::give_way_now(std::uint64_t bytes) {
    std::uint64_t freed = 0;
    for (; freed < bytes && can_oldest_go(); files_.pop_front()) {
        environment_.disk.remove(files_.front().name());
        freed += files_.front().bytes;
    }
    return freed;
}

// A file that stays behind is harmless, and the next start prunes it.
void SampleFiles::start_removing(const SampleFile& file) {
    do_chore(
        environment_, appender_, [name = file.name()](Disk& disk) { disk.remove(name); },
        [this](const Result<void>& removed) {
            if (!removed) {
                environment_.log.write(log::Level::error, removed.error().message);
            }
            if (--removals_ == 0) {
                on_done_();
            }
        });
    ++removals_;
}

}  // namespace ecsd::journal
