#include "simulation/cluster/mover.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/catch.hpp"
#include "support/watch_model/leaks.hpp"
#include "support/watch_model/watch_wire.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test::simulation {
namespace {

Frame status_only_hello() {
    FrameBuilder frame(std::pmr::new_delete_resource());
    const auto name = frame.builder().CreateString("mover");
    const auto token = frame.builder().CreateString(secret_of("main"));
    wire::HelloBuilder hello(frame.builder());
    hello.add_version(1);
    hello.add_name(name);
    hello.add_token(token);
    hello.add_status_only(true);
    return frame.finish(hello.Finish());
}

}  // namespace

Mover::Mover(Trace& trace, Server& leader, std::string successor, std::uint64_t least_term)
    : trace_(trace),
      successor_(std::move(successor)),
      least_term_(least_term),
      socket_(leader.accept()) {
    if (socket_) {
        socket_->to_server.write(status_only_hello().bytes());
        socket_->to_server.write(
            watching::encode_request({watching::Handover{successor_}}).bytes());
    }
}

Mover::Mover(Trace& trace, Server& member)
    : trace_(trace), is_recovery_(true), socket_(member.accept()) {
    if (socket_) {
        socket_->to_server.write(status_only_hello().bytes());
        socket_->to_server.write(watching::encode_request({watching::Recover{true}}).bytes());
    }
}

bool Mover::act(std::uint64_t served_term) {
    if (!socket_ || socket_->to_client.size() == 0) {
        return socket_ && !socket_->to_client.is_ended;
    }
    inbox_.read(socket_->to_client, trace_.random);
    for (auto frames = inbox_.next(); !frames.empty(); frames = inbox_.next()) {
        const auto* reply = frames.front().message().body_as_Reply();
        if (reply == nullptr) {
            continue;
        }
        if (is_recovery_) {
            trace_.count("recovery", reply->error() == nullptr);
        } else if (const auto* error = reply->error()) {
            using enum ErrorCode;
            constexpr std::array refusals{invalid_argument, too_few_copies, timed_out, not_leader,
                                          limit_exceeded};
            INFO(view(error->message()));
            REQUIRE(std::ranges::count(refusals, static_cast<ErrorCode>(error->code())) == 1);
            trace_.count("handover refused");
        } else {
            const auto& succession = *reply->results()->Get(0)->output_as_Succession();
            REQUIRE(std::min(succession.term(), served_term) >= least_term_);
            REQUIRE((successor_.empty() || view(succession.leader()) == successor_));
            trace_.count("handover");
        }
        socket_->is_abandoned = socket_->to_server.is_ended = true;
        return false;
    }
    return true;
}

}  // namespace ecsd::test::simulation
