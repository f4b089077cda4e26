#include "simulation/replay_check.hpp"

#include "replay/served_past.hpp"
#include "replay/verification.hpp"
#include "simulation/inbox.hpp"
#include "simulation/server.hpp"
#include "simulation/workload.hpp"
#include "support/catch.hpp"
#include "support/watch_model/leaks.hpp"

namespace ecsd::test::simulation {
namespace {

replay::Recording recording_of(FakeDisk& disk) {
    return {journal::Archive::open(disk).value(), [](std::string_view warning) { FAIL(warning); }};
}

std::uint64_t any_moment(const replay::Recording& recording, Random& random) {
    const auto oldest = number(recording.oldest().sequence);
    return oldest + random.below(number(recording.end()) - oldest + 1);
}

/// A client that waits for each reply.
class Visitor {
public:
    Visitor(Trace& trace, Timeline& timeline, Server& server)
        : trace_(trace), timeline_(timeline), server_(server), socket_(server.accept()) {
        socket_->to_server.write(watching::encode_hello({}, {}, secret_of("main").c_str()).bytes());
        REQUIRE(receive().front().message().body_as_Welcome()->read_only());
    }

    void visit(const watching::Command& move, std::uint64_t sequence) {
        INFO("the served past at " << sequence);
        const auto moved = ask({.other = move});
        REQUIRE((!moved.error && moved.sequence == sequence));

        const auto reply = ask({audit()});
        timeline_.at(sequence, socket_->occasions.back());
        auto world = timeline_.as_sampled(server_.store);
        const auto problem = model::check_reply(world, audit(), reply);
        INFO(problem);
        REQUIRE(problem.empty());
        timeline_.check_hash(sequence, reply.answers.at(1).hash);
    }

private:
    model::Reply ask(const Errand& errand) {
        for (const Frame& frame : encode(errand, 1, false, trace_.random)) {
            socket_->to_server.write(frame.bytes());
        }
        count_commands(trace_, errand);
        return model::decode(receive());
    }

    Message receive() {
        for (int moves = 0; moves < 10'000; ++moves) {
            if (auto message = inbox_.next(); !message.empty()) {
                return message;
            }
            server_.move(trace_.random);
            inbox_.read(socket_->to_client, trace_.random);
        }
        throw std::runtime_error("the replay server does not answer");
    }

    Trace& trace_;
    Timeline& timeline_;
    Server& server_;
    std::shared_ptr<Socket> socket_;
    Inbox inbox_;
};

}  // namespace

std::uint64_t check_replay(Timeline& timeline, const Files& files, Random& random) {
    INFO("a replay");
    FakeDisk disk(files);
    const auto recording = recording_of(disk);
    replay::OfflineStore store;
    replay::Player player(recording, store);
    const auto damage = replay::verify(player, {}, {}).value().damage;
    CAPTURE(damage);
    REQUIRE(damage.empty());
    REQUIRE(player.sequence() == recording.end());
    using enum Timeline::Samples;
    timeline.check_store(store, timeline.has_had_disk_faults ? older : exact);
    player.seek(Sequence{any_moment(recording, random)}).value();
    timeline.check_store(store, older);
    timeline.note_replay(player.lacks_samples());
    return number(recording.end());
}

void check_served_past(Trace& trace, Timeline& timeline, const Files& files) {
    FakeDisk disk(files);
    const auto recording = recording_of(disk);
    const FakeClock clock;
    Server server(clock);
    replay::Player player(recording, server.store);
    player.keep_waypoints({.count = 4, .least_gap = {}});
    player.seek(recording.end()).value();
    const auto past = std::make_shared<replay::ServedPast>(player, std::nullopt);
    server.serve(past->history(), past, 1, [&] { return Occasion{past->now(), true}; });

    for (const auto& mark : recording.marks()) {
        REQUIRE_FALSE(timeline.dropped_marks.contains(mark.label));
    }
    Visitor visitor(trace, timeline, server);
    for (const auto& [label, sequence] : timeline.kept_marks) {
        visitor.visit(watching::Seek{sequence}, sequence);
        trace.count("kept mark visited");
    }
    const auto first = any_moment(recording, trace.random);
    const auto second = any_moment(recording, trace.random);
    visitor.visit(watching::Seek{first}, first);
    visitor.visit(watching::Step{static_cast<std::int64_t>(second - first)}, second);
    for (auto at = second; at > number(recording.oldest().sequence) && at + 3 > second; --at) {
        visitor.visit(watching::Step{-1}, at - 1);
    }
}

}  // namespace ecsd::test::simulation
