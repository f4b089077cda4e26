#include "replication/replica/link.hpp"

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "wire/features.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::replication {

Link::Link(Replica& replica, std::string_view token, std::pmr::memory_resource* buffers,
           std::function<void()> wake)
    : replica_(replica), buffers_(buffers), frames_(buffers) {
    FrameBuilder frame(buffers);
    const wire::Id world{replica.world().high, replica.world().low};
    output_ = frame.finish(wire::CreateHelloDirect(
        frame.builder(), protocol_version, replica.standing_ ? "member" : "replica", nullptr,
        std::string(token).c_str(), replica.journal_ ? &world : nullptr, nullptr, nullptr, 0,
        replica.standing_.has_value()));
    replica.link_ = this;
    replica.heard_round_ = replica.confirmed_round_ = 0;
    replica.wake_link_ = std::move(wake);
    replica.marks_.emplace(replica.environment_, replica.wake_link_);
}

void Link::close() noexcept {
    if (std::exchange(has_ended_, true)) {
        return;
    }
    replica_.link_ = nullptr;
    replica_.wake_link_ = nullptr;
    replica_.is_connected_ = false;
    replica_.fetch_.reset();
    replica_.marks_.reset();
}

void Link::received(std::size_t count) {
    frames_.received(count);
    wants_input_ = false;
    silent_seconds_ = 0;
    replica_.has_heard_ = true;
}

void Link::sent(std::size_t count) {
    sent_ += count;
    prepare_output();
}

void Link::upkeep() {
    const int patience =
        replica_.leaders_.size() > 1 ? Limits::silent_seconds_with_choice : Limits::silent_seconds;
    if (wants_input_ && ++silent_seconds_ > patience) {
        end(failure(ErrorCode::timed_out, "it has said nothing for {} seconds", patience));
    }
    confirmed_.reset();
    prepare_output();
}

void Link::end(const Error& why) {
    if (!has_ended_) {
        has_followed_ = replica_.is_connected_ && replica_.journal_ && !replica_.fetch_;
        replica_.link_ended(why);
        close();
    }
}

void Link::take_turn() {
    const auto& clock = replica_.environment_.steady_clock;
    const auto deadline = clock() + turn_length;
    try {
        for (bool goes_on = !wants_input_; goes_on && !has_ended_ && !replica_.has_stopped();) {
            const auto stepped = take_step();
            if (!stepped) {
                end(stepped.error());
            }
            goes_on = stepped && *stepped;
            if (goes_on && clock() >= deadline) {
                replica_.wake_link_();
                break;
            }
        }
        prepare_output();
    } catch (const std::bad_alloc&) {
        end({ErrorCode::limit_exceeded, "this replica is out of memory"});
    }
    if (replica_.has_stopped()) {
        close();
    }
    replica_.on_progress();
}

Result<bool> Link::take_step() {
    if (auto is_settled = replica_.settle_seed(); !is_settled || !*is_settled) {
        return is_settled;
    }
    const auto record = stream_.peek();
    ECSD_TRY(record);
    if (*record != nullptr) {
        auto taken = replica_.take(**record);
        if (taken && *taken) {
            stream_.pop();
        }
        return taken;
    }
    const auto frame = frames_.next(is_welcomed_ ? 2 * Limits::frame_bytes : max_greeting_bytes);
    if (!frame && !is_welcomed_) {
        return failure(ErrorCode::malformed, "what answers there does not speak ecsd's protocol");
    }
    ECSD_TRY(frame);
    wants_input_ = !*frame;
    if (*frame) {
        ECSD_TRY(take_frame(**frame));
    }
    return !wants_input_;
}

Result<void> Link::take_frame(const Frame& frame) {
    const auto message = frame.verify();
    ECSD_TRY(message);
    if (const auto* error = (*message)->body_as_Error()) {
        return Error{static_cast<ErrorCode>(error->code()), printable(view(error->message())),
                     std::nullopt, std::string(view(error->leader()))};
    }
    if (const auto* welcome = (*message)->body_as_Welcome(); welcome != nullptr && !is_welcomed_) {
        return take_welcome(*welcome);
    }
    if (const auto* piece = (*message)->body_as_Replication(); piece != nullptr && is_welcomed_) {
        stream_.add(*piece);
        return {};
    }
    return failure(ErrorCode::malformed, "expected a {} message",
                   is_welcomed_ ? "Replication" : "Welcome");
}

Result<void> Link::take_welcome(const wire::Welcome& welcome) {
    const auto has = [&](std::string_view name) {
        for (const auto* feature : elements(welcome.features())) {
            if (view(feature) == name) {
                return true;
            }
        }
        return false;
    };
    // A server that is alone would take a member for a replica, and send it its own world.
    if (replica_.standing_ && !has(cluster_feature)) {
        return failure(ErrorCode::not_leader, "the server there is in no cluster");
    }
    if (!replica_.standing_ && !has(replication_feature)) {
        return missing_feature(has(journal_feature) ? replication_feature : journal_feature);
    }
    is_welcomed_ = true;
    return {};
}

void Link::prepare_output() {
    if (!output().empty() || !is_welcomed_ || has_ended_) {
        return;
    }
    const Confirm confirm = replica_.confirmation();
    if (confirm == confirmed_) {
        return;
    }
    ByteWriter bytes;
    if (!has_asked_) {
        write_message(bytes, replica_.where_it_ends());
    }
    write_message(bytes, confirm);
    output_ = stream_frame(bytes.bytes(), buffers_);
    sent_ = 0;
    has_asked_ = true;
    confirmed_ = confirm;
}

}  // namespace ecsd::replication
