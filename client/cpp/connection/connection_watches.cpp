// The parts of Connection that carry watches.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cpp/connection/connection.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {

Result<void> Connection::receive_update(Frame frame) {
    const bool is_replay = has_feature(replay_feature);
    if (!is_replay) {
        watched_ = std::max(watched_, Sequence{frame.message().body_as_WatchUpdate()->sequence()});
    }
    return watches_.receive({memory_, std::move(frame)},
                            {position_.epoch, is_replay, options_.max_reply_bytes});
}

void Connection::tell_of_watches() {
    if (!is_open() || outage_) {
        return;
    }
    auto told = write_taken();
    while (told && !mid_request_ && !watches_.cancelled.empty()) {
        const auto id = watches_.cancelled.back();
        watches_.cancelled.pop_back();
        told = write_unwatch(id);
    }
    // A socket that is lost stays so, for the next call to find.
    if (!told && !can_resume_after(told.error())) {
        close(told.error());
    }
}

Result<void> Connection::write_taken() {
    std::vector<std::byte> frames;
    for (const auto id : watches_.taken) {
        FrameBuilder builder(memory());
        const Frame frame = builder.finish(wire::CreateTaken(builder.builder(), id, 1));
        frames.insert(frames.end(), frame.bytes().begin(), frame.bytes().end());
    }
    watches_.taken.clear();
    Bytes bytes = frames;
    return frames.empty() ? Result<void>{} : stream_->write({&bytes, 1});
}

Result<void> Connection::write_unwatch(std::uint32_t id) {
    RequestFrameBuilder builder(memory(), false);
    builder.add_command(wire::CreateUnwatch(builder.builder(), id));
    auto frame = builder.finish(false);
    Unanswered request{
        .number = own_number, .reply = std::make_shared<ReplyDecoder>(), .may_have_run = true};
    request.reply->plan().commands.emplace_back();
    request.reply->plan().pieces.emplace_back();
    in_flight_.push_back(std::move(request));
    return write(frame, own_number, false);
}

}  // namespace ecsd::detail
