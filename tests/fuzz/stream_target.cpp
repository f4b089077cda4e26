// The input is a file header, and then a replication stream. A replica gets it as its leader's, and
// a leader as its replica's.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/raw_bytes.hpp"
#include "fuzz/mutation/file_mutation.hpp"
#include "fuzz/samples.hpp"
#include "replay/player.hpp"
#include "replication/leader/sender.hpp"
#include "replication/replica/link.hpp"
#include "wire/features.hpp"
#include "world/state_hash.hpp"

namespace ecsd::fuzz {
namespace {

Frame frame_of_stream(std::string_view bytes) {
    return replication::stream_frame(as_bytes(bytes), std::pmr::new_delete_resource());
}

/// One end of a stream, without its journal.
struct StreamEnd {
    explicit StreamEnd(const test::Files& files) : disk(files) {}

    journal::Environment environment() {
        return {disk,
                scheduler,
                log,
                [](const Error& /*error*/) { broken_invariant("no stream makes a disk fail"); },
                [this] { return clock.wall; },
                [this] { return clock.steady; },
                [this] { return Id{random.bits(), random.bits()}; }};
    }

    static constexpr journal::Settings settings{.reserve_bytes = 0, .spare_bytes = 0};

    test::FakeDisk disk;
    test::FakeClock clock;
    test::ManualScheduler scheduler;
    Random random{1};
    log::Log log{{.lines = 16, .standard_error = false}};
    replay::OfflineStore store;
};

/// What a leader with these files answers, with a hash at the end. Nothing if it refuses.
std::optional<std::string> answer_as_leader(const test::Files& files, std::string_view stream,
                                            const replication::Limits& limits = {}) {
    StreamEnd end(files);
    const auto journal =
        journal::Journal::open(end.environment(), StreamEnd::settings, end.store).value();
    replication::Source source(end.store, limits);
    source.attach(journal.get());
    const auto sender = source.open([] {}).value();
    if (!sender->take(*frame_of_stream(stream).message().body_as_Replication())) {
        return std::nullopt;
    }
    std::string answer;
    for (int quiet = 0; quiet < 4;) {
        end.scheduler.drain();
        const auto bytes = sender->next();
        if (!bytes) {
            return std::nullopt;
        }
        answer += as_text(*bytes);
        if (bytes->empty() && ++quiet == 2) {
            journal->upkeep();
        }
    }
    return answer.empty() ? std::nullopt : std::optional{answer};
}

void deliver_to(replication::Link& link, StreamEnd& end, const Frame& frame) {
    for (auto rest = frame.bytes(); !link.has_ended() && (!rest.empty() || !link.wants_input());) {
        if (link.wants_input()) {
            const auto space = link.input_space();
            const auto count = std::min(space.size(), rest.size());
            std::ranges::copy(rest.first(count), space.begin());
            link.received(count);
            rest = rest.subspan(count);
        }
        link.take_turn();
        end.store.durability().flush();
        end.scheduler.drain();
    }
}

bool take_as_replica(std::string_view stream) {
    StreamEnd end({});
    const auto open = [&](commands::Store& store) {
        return replication::Replica::open(end.environment(), StreamEnd::settings, {}, store, "a:1");
    };
    const auto replica = open(end.store).value();
    replication::Link link(*replica, {}, std::pmr::new_delete_resource(), [] {});
    FrameBuilder welcome(std::pmr::new_delete_resource());
    const auto features =
        welcome.builder().CreateVectorOfStrings(std::vector{std::string(replication_feature)});
    deliver_to(
        link, end,
        welcome.finish(wire::CreateWelcome(welcome.builder(), 1, 0, nullptr, nullptr, features)));
    constexpr std::size_t piece_bytes = 1001;
    for (std::size_t at = 0; at < stream.size(); at += piece_bytes) {
        deliver_to(link, end, frame_of_stream(stream.substr(at, piece_bytes)));
    }
    const bool is_accepted = !link.has_ended() && replica->is_ready();
    link.close();
    if (replica->has_stopped()) {
        return false;
    }
    end.store.world().validate();
    if (replica->close()) {
        replay::OfflineStore again;
        invariant(open(again) && again.sequence() == end.store.sequence() &&
                      world::state_hash(again.world()) == world::state_hash(end.store.world()),
                  "a replica recovers the world that it has served");
    }
    return is_accepted;
}

const test::Files& small_leader() {
    static const test::Files files = [] {
        Rig rig({});
        rig.exchange(hello());
        model::Player player(1, 12);
        play_requests(rig, player, 8);
        return rig.files();
    }();
    return files;
}

bool run_stream(std::string_view input) {
    const auto stream = input.substr(std::min(input.size(), journal::file_header_bytes));
    const bool is_answered = answer_as_leader(small_leader(), stream).has_value();
    return within_memory([&] { return take_as_replica(stream); }) || is_answered;
}

Inputs stream_seeds() {
    const auto header = journal::encode(journal::FileHeader{.kind = journal::FileKind::samples});
    const std::string start(as_text(header));
    const auto ask = [](const replication::Follow& follow) {
        replication::ByteWriter out;
        replication::write_message(out, follow);
        replication::write_message(out, replication::Confirm{.probe = 1});
        return std::string(as_text(out.bytes()));
    };
    Inputs seeds{start + ask({}), start + ask({.has_world = true})};
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        Rig rig({});
        rig.exchange(hello());
        model::Player player(seed, 12);
        play_requests(rig, player, 15);
        rig.exchange(request_of(seed % 2 == 0 ? "{action_type: Snapshot, action: {}}"
                                              : R"({action_type: Mark, action: {label: "a"}})"));
        play_requests(rig, player, 15);
        seeds.push_back(start +
                        answer_as_leader(rig.files(), ask({}), {.seed_history_bytes = 0}).value());
    }
    return seeds;
}

}  // namespace

Target stream_target() {
    return {"stream", stream_seeds,
            [](std::string& input, const Inputs& seeds, Random& random) {
                mutate_file(input, random.pick(seeds), random);
            },
            run_stream};
}

}  // namespace ecsd::fuzz
