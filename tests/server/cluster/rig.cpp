#include "server/cluster/rig.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "cluster/election.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test {
namespace {

constexpr std::uint64_t ticks_per_second = std::chrono::seconds{1} / cluster::timing::tick;

/// Takes from the front of `bytes` what fits in `space`.
std::size_t move_into(std::span<std::byte> space, std::vector<std::byte>& bytes) {
    const auto count = std::min(space.size(), bytes.size());
    std::ranges::copy(std::span{bytes}.first(count), space.begin());
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(count));
    return count;
}

void append_to(std::vector<std::byte>& bytes, std::span<const std::byte> more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
}

std::shared_ptr<Wire> connect(Cluster& cluster, std::optional<std::size_t> from, std::size_t to) {
    auto wire = std::make_shared<Wire>();
    wire->from = from;
    wire->to = to;
    wire->is_closed = !cluster.is_running(to);
    if (!wire->is_closed) {
        cluster[to].accepted.push_back(wire);
    }
    return wire;
}

}  // namespace

Process::Process(Cluster& cluster, std::size_t number)
    : coordinator(cluster.etcd),
      site(store, cluster.clock, scheduler),
      cluster_(cluster),
      number_(number) {
    const auto stop = [this](const Error& error) { stopped = error; };
    auto opened = cluster::Member::open(
        {*cluster.disks.at(number), scheduler, site.log, stop,
         [&cluster] { return cluster.clock.wall; }, [&cluster] { return cluster.clock.steady; },
         [&cluster] { return Id{cluster.random.bits(), cluster.random.bits()}; }},
        cluster.journal_settings, {}, cluster.settings, store, coordinator);
    if (!opened) {
        stopped = opened.error();
        return;
    }
    member_ = std::move(*opened);
    member_->events.on_stop = stop;
    member_->on_progress = [this] { net::wake_history_waiters(site.service); };
    member_->replica().events.on_new_leader = [this] { dial(); };
    net::serve_member(site.service, *member_);
    member_->start(Cluster::address_of(number));
}

Process::~Process() {
    for (const auto& wire : accepted) {
        wire->plug.reset();
        wire->is_closed = true;
    }
    if (wire_) {
        wire_->has_hung_up = true;
    }
}

void Process::dial() {
    link_.reset();
    if (const auto old = std::exchange(wire_, nullptr)) {
        old->has_hung_up = true;
    }
    for (std::size_t other = 0; other < Cluster::size; ++other) {
        if (member_->replica().leader() == Cluster::address_of(other)) {
            wire_ = connect(cluster_, number_, other);
            link_.emplace(member_->replica(), "", &site.buffers, [this] { is_link_woken_ = true; });
        }
    }
}

bool Process::follow() {
    if (!link_ || link_->has_ended()) {
        return false;
    }
    const auto output = link_->output();
    append_to(wire_->inward, output);
    link_->sent(output.size());
    bool has_turn = std::exchange(is_link_woken_, false);
    if (cluster_.are_connected(*wire_) && link_->wants_input()) {
        if (!wire_->outward.empty()) {
            link_->received(move_into(link_->input_space(), wire_->outward));
            has_turn = true;
        } else if (wire_->is_closed) {
            link_->end({ErrorCode::no_connection, "the connection was lost"});
        }
    }
    if (has_turn) {
        link_->take_turn();
    }
    wire_->has_hung_up = link_->has_ended();
    return has_turn || !output.empty();
}

bool Process::serve(Wire& wire) {
    const bool is_connected = cluster_.are_connected(wire);
    if (!wire.plug && is_connected) {
        wire.plug.emplace(site);
    }
    if (!wire.plug) {
        return false;
    }
    net::Session& session = wire.plug->session;
    const auto taken = is_connected ? wire.plug->write(wire.inward) : 0;
    wire.inward.erase(wire.inward.begin(),
                      wire.inward.begin() + static_cast<std::ptrdiff_t>(taken));
    const bool had_turn = wire.plug->take_turn();
    member_->flush();
    const bool has_output = session.outbox().has_ready();
    while (session.outbox().has_ready()) {
        std::size_t count = 0;
        session.outbox().peek(1, [&](std::span<const std::byte> bytes) {
            append_to(wire.outward, bytes);
            count = bytes.size();
        });
        session.sent(count);
    }
    if ((session.is_ending() && session.outbox().empty()) || (wire.has_hung_up && is_connected)) {
        wire.plug.reset();
        wire.is_closed = true;
    }
    return had_turn || has_output || wire.is_closed;
}

bool Process::take_turn() {
    if (is_frozen || stopped) {
        return false;
    }
    coordinator.run();
    if (is_busy) {
        return false;
    }
    using Lane = journal::Scheduler::Lane;
    bool has_worked = follow();
    for (const auto& wire : accepted) {
        has_worked = serve(*wire) || has_worked;
    }
    std::erase_if(accepted, [](const auto& wire) { return wire->is_closed; });
    has_worked = (!is_disk_stuck && scheduler.step(Lane::commits)) || has_worked;
    has_worked = (!are_chores_stuck && scheduler.step(Lane::chores)) ||
                 scheduler.step(Lane::compression) || scheduler.step(Lane::replicas) ||
                 scheduler.end_child() || has_worked;
    site.service.watches.begin_round(site.service.now());
    while (net::go_on_with_round(site.service, {})) {
    }
    member_->flush();
    return has_worked;
}

void Process::tick() {
    if (is_frozen || is_busy || stopped) {
        return;
    }
    coordinator.run();
    // A call to etcd takes time, so its answers come at the ticks.
    coordinator.deliver();
    member_->tick();
    store.expire();
    if (++ticks_ % ticks_per_second == 0) {
        member_->upkeep();
        if (link_ && !link_->has_ended()) {
            link_->upkeep();
        }
    }
    if (link_ && link_->has_ended()) {
        dial();
    }
}

std::string Process::logged() const {
    std::string text;
    const auto& ring = site.log.ring();
    for (auto line = ring.first_number(); line < ring.next_number(); ++line) {
        text += ring.at(line).text + "\n";
    }
    return text;
}

Cluster::Cluster() {
    std::ranges::generate(disks, [] { return std::make_unique<FakeDisk>(); });
}

Process& Cluster::start(std::size_t number) {
    processes.at(number) = std::make_unique<Process>(*this, number);
    return (*this)[number];
}

void Cluster::found(std::size_t members) {
    {
        SampledWorld world(*disks[0]);
        world.populate(2);
        world.close();
    }
    std::string all;
    for (std::size_t number = 0; number < members; ++number) {
        start(number);
        all += std::to_string(number);
    }
    await_in_sync(all);
    run(cluster::timing::poll);
    REQUIRE((*this)[0].takes_writes());
}

void Cluster::crash(std::size_t number) {
    (*this)[number].coordinator.is_cut_off = true;
    processes.at(number) = nullptr;
    disks.at(number) =
        std::make_unique<FakeDisk>(disks.at(number)->after_power_loss(FakeDisk::Loss::everything));
}

void Cluster::stop(std::size_t number) {
    bool has_left = false;
    (*this)[number].member().leave([&] { has_left = true; });
    run_until([&] { return has_left; });
    processes.at(number) = nullptr;
}

void Cluster::wipe(std::size_t number) {
    crash(number);
    disks.at(number) = std::make_unique<FakeDisk>();
}

void Cluster::isolate(std::size_t number, bool is_isolated) {
    for (std::size_t other = 0; other < size; ++other) {
        is_cut.at(number).at(other) = is_cut.at(other).at(number) = is_isolated;
    }
}

bool Cluster::are_connected(const Wire& wire) const {
    return !wire.from || !is_cut.at(*wire.from).at(wire.to);
}

void Cluster::settle() {
    int steps = 0;
    for (bool has_worked = true; std::exchange(has_worked, false);) {
        invariant(++steps < 100'000, "the members come to rest");
        for (const auto& process : processes) {
            has_worked = (process && process->take_turn()) || has_worked;
        }
    }
    check_copies();
}

void Cluster::check_copies() {
    const auto before = committed_;
    for (const auto& process : processes) {
        if (process && !process->stopped && process->member().is_serving()) {
            committed_ = std::max(committed_, process->member().committed_sequence());
        }
    }
    const auto revision = etcd.revision();
    if (committed_ == before && std::exchange(checked_revision_, revision) == revision) {
        return;
    }
    const auto record = etcd.view().record;
    if (record && std::exchange(recovery_term_, record->recovery_term) != recovery_term_) {
        committed_ = {};
    }
    for (const auto& process : processes) {
        if (record && process && !process->stopped && committed_ != Sequence{} && !is_put_back &&
            cluster::is_in_sync(*record, process->member().status().member) &&
            process->journal().synced().sequence < committed_) {
            FAIL("an in-sync member lacks a committed change");
        }
    }
}

void Cluster::run(Duration time) {
    for (const auto end = clock.steady + time; clock.steady < end;) {
        clock.advance(cluster::timing::tick);
        for (const auto& process : processes) {
            if (process) {
                process->tick();
            }
        }
        settle();
    }
}

Cluster::Duration Cluster::run_until(const std::function<bool()>& is_done) {
    Duration time{};
    for (settle(); !is_done(); time += cluster::timing::tick) {
        if (time > std::chrono::seconds{20}) {
            std::string logs;
            for (const auto& process : processes) {
                logs += (process ? process->logged() : "") + "----\n";
            }
            FAIL("it did not happen in time\n" + logs);
        }
        run(cluster::timing::tick);
    }
    return time;
}

std::size_t Cluster::await_leader() {
    const auto leads = [&](const auto& process) {
        return process && process->takes_writes() && process->member().status().term == term();
    };
    run_until([&] { return std::ranges::any_of(processes, leads); });
    return static_cast<std::size_t>(std::ranges::find_if(processes, leads) - processes.begin());
}

void Cluster::await_in_sync(const std::string& members) {
    run_until([&] { return in_sync() == members; });
}

std::string Cluster::in_sync() const {
    std::string members;
    const auto record = etcd.view().record.value_or(cluster::ClusterRecord{});
    for (std::size_t number = 0; number < size; ++number) {
        for (const auto& seat : record.in_sync) {
            members += seat.address == address_of(number) ? std::to_string(number) : "";
        }
    }
    return members;
}

Guest::Guest(Cluster& cluster, std::size_t member, const Greeting& greeting)
    : cluster_(cluster), wire_(connect(cluster, std::nullopt, member)) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    const wire::Id id{greeting.id.high, greeting.id.low};
    const auto seen = greeting.seen.value_or(WorldPosition{});
    const wire::Position position{seen.epoch, number(seen.sequence)};
    write(frame.finish(wire::CreateHelloDirect(frame.builder(), 1, "guest", &id, nullptr, nullptr,
                                               greeting.seen ? &position : nullptr, nullptr, 0,
                                               greeting.is_status_only)));
}

void Guest::write(const Frame& frame) {
    append_to(wire_->inward, frame.bytes());
    cluster_.settle();
}

void Guest::send(const watching::Request& request) {
    write(watching::encode_request(request, ++number_));
}

void Guest::retry(const watching::Request& request, std::uint64_t number) {
    number_ = number;
    write(watching::encode_request(request, number, true));
}

void Guest::read() {
    while (true) {
        if (const auto frame = frames_.next(gibibyte).value()) {
            take(*frame);
        } else if (wire_->outward.empty()) {
            return;
        } else {
            frames_.received(move_into(frames_.space(), wire_->outward));
        }
    }
}

void Guest::take(const Frame& frame) {
    const auto& message = frame.message();
    if (const auto* welcome = message.body_as_Welcome()) {
        welcome_ = {welcome->position()->epoch(), Sequence{welcome->position()->sequence()}};
    } else if (const auto* error = message.body_as_Error()) {
        farewell_ = {static_cast<ErrorCode>(error->code()), std::string(view(error->message())),
                     std::nullopt, std::string(view(error->leader()))};
    } else if (const auto* reply = message.body_as_Reply()) {
        for (const auto* part : elements(reply->results())) {
            if (const auto* succession = part->output_as_Succession()) {
                succession_ = view(succession->leader());
                for (const auto* line : elements(succession->report())) {
                    succession_ += "\n" + line->str();
                }
            }
        }
        replies_.push_back(model::decode({&frame, 1}));
    } else {
        updates_.push_back(watching::decode_update({&frame, 1}));
    }
}

std::optional<model::Reply> Guest::reply() {
    read();
    if (replies_.empty()) {
        return std::nullopt;
    }
    auto first = std::move(replies_.front());
    replies_.pop_front();
    return first;
}

model::Reply Guest::ask(const watching::Request& request) {
    send(request);
    cluster_.run_until([&] {
        read();
        return !replies_.empty() || is_closed();
    });
    if (replies_.empty()) {
        FAIL("the connection ended: " + farewell_.value_or(Error{}).message);
    }
    return reply().value();
}

model::Answer Guest::answer(const watching::Request& request) {
    const auto answered = ask(request);
    if (answered.error) {
        FAIL(answered.error->message);
    }
    return answered.answers.empty() ? model::Answer{} : answered.answers.back();
}

ErrorCode Guest::refusal(const watching::Request& request) {
    return ask(request).error.value_or(Error{}).code;
}

const std::optional<WorldPosition>& Guest::welcome() {
    read();
    return welcome_;
}

const std::optional<Error>& Guest::farewell() {
    read();
    return farewell_;
}

const std::vector<watching::Update>& Guest::updates() {
    read();
    return updates_;
}

}  // namespace ecsd::test
