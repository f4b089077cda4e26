#include "server/replication/sites.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "wire/wire_view.hpp"

namespace ecsd::test {

Site::Site(commands::Store& store, const FakeClock& clock, ManualScheduler& its_scheduler)
    : scheduler(its_scheduler),
      service{.store = store,
              .log = log,
              .world_memory = world_memory,
              .buffers = buffers,
              .now = [&clock] { return clock.steady; }} {}

void Site::work() {
    service.store.durability().flush();
    scheduler.drain();
    service.watches.begin_round(service.now());
    while (net::go_on_with_round(service, {})) {
    }
}

std::size_t Plug::write(std::span<const std::byte> bytes) {
    if (bytes.empty() || !session.wants_input() || session.is_ending()) {
        return 0;
    }
    const auto space = session.input_space();
    const auto count = std::min(space.size(), bytes.size());
    std::ranges::copy(bytes.first(count), space.begin());
    session.received(count);
    is_woken = true;
    return count;
}

std::size_t Plug::read(std::span<std::byte> space) {
    std::size_t count = 0;
    session.outbox().peek(1, [&](std::span<const std::byte> bytes) {
        count = std::min(space.size(), bytes.size());
        std::ranges::copy(bytes.first(count), space.begin());
    });
    if (count > 0) {
        session.sent(count);
    }
    return count;
}

bool Plug::take_turn() {
    const bool is_due = std::exchange(is_woken, false) || session.has_work();
    if (is_due) {
        session.take_turn();
    }
    session.await_history();
    return is_due;
}

Leader::Leader(FakeDisk& fake_disk, const journal::Settings& settings,
               const replication::Limits& limits, const FakeClock& start)
    : SampledWorld(fake_disk, settings, {}, start),
      source(store, limits),
      site(store, clock, scheduler) {
    source.attach(&journal());
    site.service.source = &source;
    site.service.world_id = journal().manifest().world;
    site.service.epoch = position().epoch;
    journal().on_progress = [this] { net::wake_history_waiters(site.service); };
}

void Leader::move(std::uint32_t slot) {
    send({model::Update{model::Handles{store.world().entities().handle_at(slot)}, "Place.x += 1"}});
}

void Leader::tick() {
    clock.advance(std::chrono::seconds{1});
    journal().upkeep();
    settle();
}

void Leader::prune_all() {
    for (int i = 0; i < 3; ++i) {
        send(update_all("Health.hp += 1"));
        snapshot();
        settle();
    }
    tick();
}

Follower::Follower(FakeDisk& disk, const journal::Settings& settings)
    : site(store, clock, scheduler) {
    auto modest = settings;
    modest.reserve_bytes = std::min<std::uint64_t>(settings.reserve_bytes, 4 * kibibyte);
    modest.spare_bytes = std::min<std::uint64_t>(settings.spare_bytes, 256);
    const auto random = std::make_shared<Random>(disk.used_bytes());
    const auto stop = [this](const Error& error) { stopped = error; };
    auto opened = replication::Replica::open(
        {disk, scheduler, site.log, stop, [this] { return clock.wall; },
         [this] { return clock.steady; }, [random] { return Id{random->bits(), random->bits()}; }},
        modest, {}, store, "there:7340");
    if (!opened) {
        refusal = opened.error();
        return;
    }
    replica = std::move(*opened);
    replica->events.on_stop = stop;
    replica->on_progress = [this] { net::wake_history_waiters(site.service); };
    net::serve_replica(site.service, *replica);
}

void Follower::connect(Site& leader) {
    if (refusal) {
        FAIL(refusal->message);
    }
    disconnect();
    leader_ = &leader;
    plug_.emplace(leader);
    link_.emplace(*replica, "", &site.buffers, [this] { is_woken_ = true; });
}

void Follower::disconnect() {
    if (link_) {
        link_->end({ErrorCode::no_connection, "the cable is out"});
    }
    link_.reset();
    plug_.reset();
    leader_ = nullptr;
}

bool Follower::step() {
    if (!is_linked()) {
        return false;
    }
    const auto written = plug_->write(link_->output());
    if (written > 0) {
        link_->sent(written);
    }
    const bool leader_had_turn = plug_->take_turn();
    leader_->service.store.durability().flush();
    const auto read = link_->wants_input() && !is_stalled && plug_->session.outbox().has_ready()
                          ? plug_->read(link_->input_space())
                          : 0;
    if (read > 0) {
        link_->received(read);
    }
    const bool has_turn = std::exchange(is_woken_, false) || read > 0;
    if (has_turn) {
        link_->take_turn();
        replica->flush();
    }
    return written > 0 || leader_had_turn || has_turn;
}

void Follower::settle() {
    int steps = 0;
    do {
        REQUIRE(++steps < 10'000);
        site.work();
        if (leader_ != nullptr) {
            leader_->work();
        }
    } while (step());
}

void Follower::tick() {
    clock.advance(std::chrono::seconds{1});
    if (is_linked()) {
        link_->upkeep();
    }
    replica->upkeep();
    settle();
}

void Follower::close() {
    disconnect();
    replica->close().value();
}

std::string Follower::logged() const {
    std::string text;
    const auto& ring = site.log.ring();
    for (auto line = ring.first_number(); line < ring.next_number(); ++line) {
        text += ring.at(line).text + "\n";
    }
    return text;
}

Visitor::Visitor(Site& site, Id id, std::optional<WorldPosition> seen, const char* token)
    : plug(site), site_(site) {
    send(watching::encode_hello(id, seen, token));
}

void Visitor::send(const Frame& frame) {
    for (auto rest = frame.bytes(); !rest.empty();) {
        const auto count = plug.write(rest);
        REQUIRE(count > 0);
        rest = rest.subspan(count);
        while (plug.take_turn()) {
        }
    }
}

void Visitor::count_at(WorldPosition not_before) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    auto& builder = frame.builder();
    const std::vector commands{
        wire::CreateCommand(builder, wire::Action::Query, wire::CreateQuery(builder).Union())};
    const wire::Position position{not_before.epoch, number(not_before.sequence)};
    send(frame.finish(wire::CreateRequestDirect(builder, 1, &commands, false, nullptr, nullptr,
                                                false, false, &position)));
}

std::optional<Frame> Visitor::receive() {
    while (true) {
        if (auto frame = frames_.next(gibibyte).value()) {
            return frame;
        }
        do {
            site_.work();
        } while (plug.take_turn());
        if (!plug.session.outbox().has_ready()) {
            return std::nullopt;
        }
        frames_.received(plug.read(frames_.space()));
    }
}

Error Visitor::error() {
    const auto frame = receive().value();
    const auto* reply = frame.message().body_as_Reply();
    const auto* error = reply != nullptr ? reply->error() : frame.message().body_as_Error();
    if (error == nullptr) {
        return {};
    }
    return {static_cast<ErrorCode>(error->code()), std::string(view(error->message())),
            std::nullopt, std::string(view(error->leader()))};
}

model::Reply Visitor::reply() {
    const auto frame = receive().value();
    return model::decode({&frame, 1});
}

watching::Update Visitor::update() {
    const auto frame = receive().value();
    return watching::decode_update({&frame, 1});
}

std::vector<std::int32_t> places_in(const commands::Store& store) {
    std::vector<std::int32_t> places;
    for (std::uint32_t slot = 0; slot < store.world().entities().slot_count(); ++slot) {
        if (store.world().is_live(slot) &&
            store.world().has(slot, ComponentId{SampledWorld::place})) {
            places.push_back(number_of(store, SampledWorld::place, slot));
        }
    }
    return places;
}

void require_same_world(const StoreClient& one, const StoreClient& other) {
    REQUIRE(one.sequence() == other.sequence());
    REQUIRE(one.hash() == other.hash());
    REQUIRE(places_in(one.store) == places_in(other.store));
}

}  // namespace ecsd::test
