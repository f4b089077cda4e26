#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/raw_bytes.hpp"
#include "commands/replies/reply_writer.hpp"
#include "records/operation_codec.hpp"
#include "server/net/link.hpp"
#include "support/random.hpp"

namespace ecsd::test::readers_test {

using namespace std::chrono_literals;
using commands::Ticket;
using net::ReaderKind;
using net::ReaderLimits;

/// A process that does what the test says.
struct Puppet {
    net::ReaderTask task() const { return load<net::ReaderTask>(heard.front().bytes().data()); }
    void say(Frame frame) {
        to_say.push_back(std::move(frame));
        events.on_progress();
    }

    net::Launcher::Events events;
    std::vector<Frame> heard;
    std::deque<Frame> to_say;
    bool listens = true;
    bool has_finished = false;
    bool is_killed = false;
    bool is_reaped = false;
};

class PuppetProcess final : public net::ReaderProcess {
public:
    explicit PuppetProcess(Puppet& puppet) : puppet_(puppet) {}
    ~PuppetProcess() override { puppet_.is_killed = true; }

    bool can_write() const override { return puppet_.listens; }
    void write(Frame bytes) override { puppet_.heard.push_back(std::move(bytes)); }
    bool is_done() const override { return puppet_.has_finished && puppet_.to_say.empty(); }

    Result<std::optional<Frame>> next(std::size_t /*max_bytes*/) override {
        std::optional<Frame> frame;
        if (!puppet_.to_say.empty()) {
            frame = std::move(puppet_.to_say.front());
            puppet_.to_say.pop_front();
        }
        return frame;
    }

private:
    Puppet& puppet_;
};

/// A service whose readers are puppets, and whose journal and clock the test moves.
struct Stage : ServiceFixture, net::Launcher, commands::Durability {
    explicit Stage(const commands::Limits& limits = {}) : ServiceFixture(limits) {
        store.attach({.durability = this});
        service.readers.read_from({});
        service.readers.launch_with(*this);
    }

    std::unique_ptr<net::ReaderProcess> launch(int /*directory*/, Events events) override {
        return std::make_unique<PuppetProcess>(puppets.emplace_back(Puppet{std::move(events)}));
    }
    void post(std::function<void()> work) override { posted.push_back(std::move(work)); }
    Ticket expose() override { return appended; }
    Ticket readable() const override { return written; }

    std::unique_ptr<net::Reader> open(ReaderKind kind) {
        return service.readers.open(kind, {}, 1, *access::unrestricted(), [] {}).value();
    }
    void pass(std::chrono::microseconds duration) {
        time += duration;
        service.readers.upkeep();
    }
    void reap() {
        for (std::size_t i = 0; i < puppets.size(); ++i) {  // NOLINT(modernize-loop-convert): grows
            if (puppets[i].is_killed && !std::exchange(puppets[i].is_reaped, true)) {
                puppets[i].events.on_gone();
            }
        }
    }
    void run_posted() {
        for (const auto& work : std::exchange(posted, {})) {
            work();
        }
    }

    std::deque<Puppet> puppets;
    std::vector<std::function<void()>> posted;
    Ticket appended{};
    Ticket written{};
};

/// Of about `bytes`.
Frame reply(std::size_t bytes = 0) {
    return commands::refusal_frame(1, {}, {ErrorCode::unknown, std::string(bytes, 'x')},
                                   std::pmr::new_delete_resource());
}

/// Why it has been ended. Empty if it has not.
std::string ending_of(net::Reader& reader) {
    const auto frame = reader.next(max_frame_bytes);
    return frame ? "" : frame.error().message;
}

/// A connection to a past world, which has had its welcome.
std::unique_ptr<net::Reader> idle_moment(Stage& stage) {
    auto reader = stage.open(ReaderKind::moment);
    stage.puppets.back().say(reply());
    REQUIRE(reader->next(max_frame_bytes).value());
    REQUIRE_FALSE(reader->next(max_frame_bytes).value());
    return reader;
}

TEST_CASE("a reader starts once the files hold what it was asked about, and shows no more") {
    Stage stage;
    stage.appended = Ticket{7};
    stage.written = Ticket{6};
    const auto reader = stage.open(ReaderKind::search);
    CHECK(stage.puppets.empty());

    SECTION("the disk catches up") {
        stage.appended = stage.written = Ticket{9};
        stage.service.readers.advance();
        REQUIRE(stage.puppets.size() == 1);
        CHECK(stage.puppets[0].task().last_index == 7);
    }
    SECTION("the disk is stuck") {
        stage.pass(ReaderLimits::waiting_time);
        CHECK_THAT(ending_of(*reader), contains("did not reach the disk"));
    }
}

TEST_CASE("no more readers hold a copy of the world than would fit in the server's memory limit") {
    Stage stage({.memory_bytes = mebibyte});
    for (std::uint32_t slot = 0; 3 * stage.store.world().memory_bytes() <= mebibyte;) {
        std::vector<Entity> entities(1000);
        std::ranges::generate(entities, [&] { return Entity{slot++, 1}; });
        records::ByteWriter spawn;
        records::write_operation(spawn, records::Spawn{entities, {}});
        records::write_end_of_operations(spawn);
        stage.store.load(spawn.bytes()).value();
    }
    REQUIRE(2 * stage.store.world().memory_bytes() <= mebibyte);
    const auto feed = stage.open(ReaderKind::feed);
    const auto first = stage.open(ReaderKind::search);
    const auto second = stage.open(ReaderKind::search);
    CHECK(stage.puppets.size() == 2);

    Frame caught_up(size_prefix_bytes, std::pmr::new_delete_resource());
    stage.puppets[0].say(std::move(caught_up));
    REQUIRE_FALSE(feed->next(max_frame_bytes).value());
    stage.pass(1s);
    CHECK(stage.puppets.size() == 3);
}

TEST_CASE("however readers come and go, they start in order and never pass their limits") {
    Random random(GENERATE(range(0, 20)));
    Stage stage;
    auto& limits = stage.service.limits.past = {.readers = 1 + random.below(3U), .feeds = 2};
    std::vector<std::unique_ptr<net::Reader>> open;
    for (std::uint64_t step = 1; step <= 200; ++step) {
        if (random.one_in(3) && !open.empty()) {
            open.erase(open.begin() + random.below(std::ssize(open)));
        } else if (random.one_in(3)) {
            stage.reap();
        } else {
            const auto kind = random.one_in(4) ? ReaderKind::feed : ReaderKind::search;
            if (auto reader =
                    stage.service.readers.open(kind, {}, step, *access::unrestricted(), [] {})) {
                open.push_back(std::move(*reader));
            }
        }
        const auto counts = stage.service.readers.counts();
        const auto feeds = std::ranges::count(open, ReaderKind::feed, &net::Reader::kind);
        REQUIRE(std::cmp_equal(std::ranges::count(stage.puppets, false, &Puppet::is_reaped),
                               counts.readers + counts.feeds));
        REQUIRE((counts.readers <= limits.readers && counts.feeds <= limits.feeds && feeds <= 2));
        // No place stays free while someone wants it.
        REQUIRE(counts.readers >= std::min<std::uint64_t>(limits.readers, open.size() - feeds));
    }
    std::vector<std::uint64_t> searches;
    for (const Puppet& puppet : stage.puppets) {
        if (puppet.task().kind == ReaderKind::search) {
            searches.push_back(puppet.task().connection);
        }
    }
    CHECK(std::ranges::is_sorted(searches));
}

TEST_CASE("only so many wait for a reader, and only for so long") {
    Stage stage;
    stage.service.limits.past.readers = 1;
    std::vector<std::unique_ptr<net::Reader>> open(1 + ReaderLimits::waiting);
    std::ranges::generate(open, [&] { return stage.open(ReaderKind::search); });
    const auto refused =
        stage.service.readers.open(ReaderKind::moment, {}, 1, *access::unrestricted(), [] {});
    REQUIRE_FALSE(refused);
    CHECK_THAT(refused.error().message, contains("64 clients already wait"));
    const auto feed = stage.open(ReaderKind::feed);
    CHECK(stage.puppets.size() == 2);

    stage.pass(ReaderLimits::waiting_time - 1s);
    CHECK(ending_of(*open[1]).empty());
    stage.pass(1s);
    CHECK_THAT(ending_of(*open[1]), contains("stayed busy for 30 seconds (--max-readers"));
    CHECK(ending_of(*open[0]).empty());
}

TEST_CASE("a search ends at its time limit, however much it says") {
    Stage stage;
    const auto reader = stage.open(ReaderKind::search);
    stage.pass(299s);
    stage.puppets[0].say(reply());
    CHECK(ending_of(*reader).empty());
    stage.pass(1s);
    CHECK(stage.puppets[0].is_killed);
    CHECK_THAT(ending_of(*reader), contains("longer than 300s (--max-reader-time)"));
}

TEST_CASE("a connection to a past world does not keep its place for ever") {
    Stage stage;
    stage.service.limits.past.readers = 2;
    const auto older = idle_moment(stage);

    SECTION("it is idle") {
        stage.pass(ReaderLimits::idle_time - 1s);
        CHECK(ending_of(*older).empty());
        stage.pass(1s);
        CHECK_THAT(ending_of(*older), contains("idle for 60 seconds"));
    }
    SECTION("its answer is slow, which is not idleness") {
        older->send(reply());
        stage.pass(299s);
        CHECK(ending_of(*older).empty());
        stage.pass(1s);
        CHECK_THAT(ending_of(*older), contains("--max-reader-time"));
    }
    SECTION("it is always in use") {
        stage.time += ReaderLimits::lifetime;
        older->send(reply());
        stage.pass(0s);
        CHECK_THAT(ending_of(*older), contains("lasts for at most 3600 seconds"));
    }
    SECTION("another needs the place, and takes that of the one who has been idle longest") {
        stage.pass(1s);
        const auto newer = idle_moment(stage);
        const auto search = stage.open(ReaderKind::search);
        stage.pass(0s);
        CHECK(ending_of(*older).empty());
        stage.pass(2 * ReaderLimits::contested_idle_time);
        CHECK_THAT(ending_of(*older), contains("another client needed its place"));
        CHECK(ending_of(*newer).empty());
        stage.reap();
        CHECK(stage.puppets.back().task().kind == ReaderKind::search);
    }
}

TEST_CASE("a feed hears of commits when it asks, and lasts while its client keeps up") {
    Stage stage;
    const auto feed = stage.open(ReaderKind::feed);
    Puppet& puppet = stage.puppets[0];
    const auto ask_for_news = [&] {
        puppet.say(Frame(size_prefix_bytes, std::pmr::new_delete_resource()));
        CHECK_FALSE(feed->next(max_frame_bytes).value());
    };
    const auto commit = [&](std::uint64_t index) {
        stage.written = Ticket{index};
        stage.service.readers.advance();
    };
    const auto last_news = [&] { return load<std::uint64_t>(puppet.heard.back().bytes().data()); };

    ask_for_news();
    stage.pass(24h);
    CHECK(puppet.heard.size() == 1);
    commit(3);
    commit(4);
    commit(5);
    CHECK((puppet.heard.size() == 2 && last_news() == 3));
    ask_for_news();
    CHECK((puppet.heard.size() == 3 && last_news() == 5));

    puppet.say(reply());
    CHECK(feed->next(max_frame_bytes).value());
    stage.pass(5min);
    CHECK_THAT(ending_of(*feed), contains("took nothing from its feed"));
}

TEST_CASE("a job is answered once, later, unless it has been cancelled") {
    Stage stage;
    std::vector<std::string> answers;
    std::unique_ptr<net::ReaderJob> job;
    job = stage.service.readers
              .ask({}, 100,
                   [&](const auto& answer) {
                       job.reset();
                       answers.emplace_back(answer ? "bytes" : answer.error().message);
                   })
              .value();
    stage.pass(5min);
    stage.pass(5min);
    CHECK(answers.empty());

    SECTION("it waits") {
        stage.run_posted();
        REQUIRE(answers.size() == 1);
        CHECK_THAT(answers[0], contains("--max-reader-time"));
    }
    SECTION("it is cancelled") {
        job.reset();
        stage.run_posted();
        CHECK(answers.empty());
    }
}

TEST_CASE("a session holds little for a client or a reader that takes nothing") {
    Stage stage;
    bool has_gone = false;
    Link link(stage, {.has_gone = [&] { return has_gone; }});
    link.send(hello_frame({.at = "1"}));
    Puppet& puppet = stage.puppets.at(0);

    SECTION("the client") {
        for (int i = 0; i < 40; ++i) {
            puppet.say(reply(100 * kibibyte));
        }
        link.session.take_turn();
        CHECK(link.session.memory_bytes() < 2 * net::Outbox::high_water_bytes);
        for (int i = 0; i < 40; ++i) {
            REQUIRE(link.receive().error.size() == 100 * kibibyte);
        }
    }
    SECTION("the reader") {
        puppet.listens = false;
        for (std::uint64_t number = 0; link.session.wants_input(); ++number) {
            REQUIRE(number <= ReaderLimits::unsent_bytes / 32);
            link.send(request_frame(number));
        }
        CHECK(link.survives_check());
        has_gone = true;
        CHECK_FALSE(link.survives_check());
    }
}

}  // namespace ecsd::test::readers_test
