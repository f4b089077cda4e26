// The part of Session that stands between a client and a reader of the past.

#include <span>
#include <utility>

#include "access/needs.hpp"
#include "base/failure.hpp"
#include "net/session.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::net {
namespace {

/// The reader admits whoever comes, with the rights that its task gives. So it is told neither the
/// token nor what has been checked.
Frame hello_for_reader(const wire::Hello& hello, std::pmr::memory_resource* memory) {
    FrameBuilder frame(memory);
    auto& builder = frame.builder();
    return frame.finish(wire::CreateHello(builder, hello.version(),
                                          builder.CreateString(hello.name()), hello.id()));
}

}  // namespace

Result<void> Session::turn_to_past(const Frame& greeting, Frame welcome) {
    const auto& hello = *greeting.message().body_as_Hello();
    const auto* search = hello.past()->search();
    const auto* at = hello.past()->at();
    if (constexpr access::Needs needs{.may = {access::Right::history}};
        !needs.are_met_by(*peer_.rights)) {
        return needs.refusal(*peer_.rights, "reading the past");
    }
    if ((search == nullptr) == (at == nullptr)) {
        return failure(ErrorCode::invalid_argument,
                       "a Hello's `past` must have either `at` or `search`");
    }
    const auto kind = search == nullptr  ? ReaderKind::moment
                      : search->follow() ? ReaderKind::feed
                                         : ReaderKind::search;
    const auto question = search != nullptr ? greeting.bytes() : std::as_bytes(std::span{view(at)});
    auto reader = service_.readers.open(kind, question, peer_.connection, *peer_.rights, wake_);
    ECSD_TRY(reader);
    past_ = std::move(*reader);
    if (kind == ReaderKind::moment) {
        past_->send(hello_for_reader(hello, &service_.buffers));
    } else {
        outbox_.push(std::move(welcome));
    }
    remark(log::Level::debug, "reads the past for");
    return {};
}

Result<void> Session::relay_to_past(Frame frame) {
    if (past_->kind() != ReaderKind::moment) {
        return failure(ErrorCode::malformed, "a search takes no message after its Hello");
    }
    past_->send(std::move(frame));
    return {};
}

// Only whole frames go on, so that an error can always follow them.
void Session::relay_from_past() {
    while (past_ && !outbox_.is_full()) {
        auto frame = past_->next(max_frame_bytes);
        if (!frame) {
            end(frame.error());
        } else if (*frame) {
            const bool is_last = (*frame)->message().body_type() == wire::Body::Error;
            outbox_.push_committed(std::move(**frame));
            if (is_last) {
                stop_serving();
            }
        } else if (past_->is_done() && outbox_.empty()) {
            stop_serving();
        } else {
            return;
        }
    }
}

}  // namespace ecsd::net
