#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <ecsd/small_list.hpp>

#include "cpp/replies/reply_decoder.hpp"
#include "cpp/requests/request_frame.hpp"

namespace ecsd::detail {

/// A request from its first frame to the end of its reply, with what it takes to send it again.
struct Unanswered {
    /// What the current connection has been given for it.
    enum class Form : std::uint8_t {
        original,
        /// Its frames, though it may have run before.
        retry,
        /// In place of frames that were not kept, a request that only asks whether it has run.
        inquiry,
    };

    std::uint64_t number = 0;
    std::shared_ptr<ReplyDecoder> reply;
    /// They may borrow from a caller, who then waits for the reply.
    SmallList<RequestFrame, 1> frames{};
    std::size_t kept_bytes = 0;
    bool all_kept = true;
    /// The whole of its last frame has gone out on some connection.
    bool may_have_run = false;
    Form form = Form::original;

    bool may_have_had_effect() const { return may_have_run && reply->plan().has_effect(); }
};

}  // namespace ecsd::detail
