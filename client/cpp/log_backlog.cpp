#include "cpp/log_backlog.hpp"

#include <iterator>
#include <utility>

namespace ecsd::detail {
namespace {

std::size_t bytes_of(const LogLine& line) {
    return sizeof line + line.source.size() + line.text.size();
}

}  // namespace

void LogBacklog::add(LogLines arrived) {
    missed_ += arrived.missed;
    next_ = arrived.next;
    for (auto& line : arrived.lines) {
        bytes_ += bytes_of(lines_.emplace_back(std::move(line)));
    }
    while (bytes_ > max_bytes) {
        bytes_ -= bytes_of(lines_.front());
        lines_.pop_front();
        ++missed_;
    }
}

LogLines LogBacklog::take() {
    LogLines taken{
        missed_, {std::move_iterator(lines_.begin()), std::move_iterator(lines_.end())}, next_};
    restart(next_);
    return taken;
}

void LogBacklog::restart(std::uint64_t next) {
    lines_.clear();
    bytes_ = 0;
    missed_ = 0;
    next_ = next;
}

}  // namespace ecsd::detail
