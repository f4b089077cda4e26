#include "cpp/connection/frame_stream.hpp"

#include <utility>

#include "base/failure.hpp"

namespace ecsd::detail {
namespace {

void drop_front(std::span<Bytes>& pieces, std::size_t bytes) {
    while (!pieces.empty() && bytes >= pieces.front().size()) {
        bytes -= pieces.front().size();
        pieces = pieces.subspan(1);
    }
    if (bytes != 0) {
        pieces.front() = pieces.front().subspan(bytes);
    }
}

}  // namespace

FrameStream::FrameStream(Socket socket, FrameMemory& memory, Receiver receiver, Limits limits)
    : socket_(std::move(socket)),
      reader_(&memory),
      receiver_(std::move(receiver)),
      limits_(limits) {}

void FrameStream::keep_watch(std::function<Result<void>()> on_quiet) {
    on_quiet_ = std::move(on_quiet);
    restart_quiet();
}

void FrameStream::restart_quiet() {
    if (on_quiet_) {
        quiet_at_ = Deadline(quiet_time);
    }
}

Result<void> FrameStream::write(std::span<Bytes> pieces, Departure departure) {
    if (queued_.empty() && departure == Departure::now) {
        return write_all(pieces);
    }
    std::size_t bytes = queued_.size();
    for (const Bytes piece : pieces) {
        bytes += piece.size();
    }
    if (bytes > max_queued_bytes) {
        ECSD_TRY(flush());
        return write_all(pieces);
    }
    for (const Bytes piece : pieces) {
        queued_.insert(queued_.end(), piece.begin(), piece.end());
    }
    return departure == Departure::now ? flush() : Result<void>{};
}

Result<void> FrameStream::flush() {
    if (queued_.empty()) {
        return {};
    }
    Bytes bytes = queued_;
    auto written = write_all({&bytes, 1});
    queued_.clear();
    return written;
}

Result<void> FrameStream::write_all(std::span<Bytes> pieces) {
    while (!pieces.empty()) {
        const auto written = socket_.write(pieces);
        if (!written) {
            return explain(written.error());
        }
        drop_front(pieces, *written);
        if (*written == 0) {
            ECSD_TRY(wait(Socket::Until::readable_or_writable));
            ECSD_TRY(read_available());
        }
    }
    return {};
}

Result<void> FrameStream::read_until(const std::function<bool()>& done) {
    ECSD_TRY(flush());
    while (!done()) {
        const auto arrived = read_available(Socket::Waiting::briefly);
        ECSD_TRY(arrived);
        if (!*arrived) {
            ECSD_TRY(wait(Socket::Until::readable));
        }
    }
    return {};
}

Result<bool> FrameStream::read_some(Deadline deadline) {
    ECSD_TRY(flush());
    while (true) {
        const auto ready = wait(Socket::Until::readable, deadline);
        auto arrived = ready && *ready ? read_available() : ready;
        if (!arrived || *arrived || deadline.passed()) {
            return arrived;
        }
    }
}

Result<bool> FrameStream::read_available(Socket::Waiting waiting) {
    const auto bytes = socket_.read(reader_.space(), waiting);
    ECSD_TRY(bytes);
    reader_.received(*bytes);
    if (*bytes != 0) {
        restart_quiet();
    }
    while (true) {
        auto next = reader_.next(limits_.frame_bytes);
        ECSD_TRY(next);
        if (!next->has_value()) {
            return *bytes != 0;
        }
        ECSD_TRY((*next)->verify());
        ECSD_TRY(receiver_(std::move(**next)));
    }
}

Result<void> FrameStream::wait(Socket::Until until) {
    const auto ready = wait(until, Deadline(limits_.timeout));
    ECSD_TRY(ready);
    if (!*ready) {
        return failure(ErrorCode::timed_out, "the server did not respond for {} ms",
                       limits_.timeout.count());
    }
    return {};
}

Result<bool> FrameStream::wait(Socket::Until until, Deadline deadline) {
    while (on_quiet_ && quiet_at_.left() <= deadline.left()) {
        auto ready = socket_.wait(until, quiet_at_);
        if (!ready || *ready) {
            restart_quiet();
            return ready;
        }
        ECSD_TRY(on_quiet_());
        restart_quiet();
    }
    return socket_.wait(until, deadline);
}

// Before it hung up, the server may have sent replies, and its reason.
Error FrameStream::explain(Error write_error) {
    auto arrived = read_available();
    while (arrived && *arrived) {
        arrived = read_available();
    }
    if (!arrived && arrived.error().code != ErrorCode::no_connection) {
        return arrived.error();
    }
    return write_error;
}

}  // namespace ecsd::detail
