#include "fuzz/rig.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "fuzz/mutation/message_tree.hpp"
#include "support/watch_model/leaks.hpp"
#include "world/state_hash.hpp"

namespace ecsd::fuzz {
namespace {

constexpr commands::Limits low_limits{.entities = 3000,
                                      .tables = 200,
                                      .request_bytes = mebibyte,
                                      .reply_bytes = 2 * mebibyte,
                                      .commands = 64,
                                      .work = 20'000'000,
                                      .collection_bytes = 16 * kibibyte};

constexpr journal::Settings small_files{
    .least_compressed_bytes = 0, .reserve_bytes = 512, .spare_bytes = 512};

}  // namespace

Rig::Rig(const test::Files& files)
    : disk_(files), random_(files.size()), store_(low_limits, &world_memory_, &buffers_) {
    const auto steady = [this] { return clock_.steady; };
    auto opened =
        journal::Journal::open({disk_, scheduler_, log_,
                                [](const Error& error) { broken_invariant(error.message.c_str()); },
                                [this] { return clock_.wall; }, steady,
                                [this] { return Id{random_.bits(), random_.bits()}; }},
                               small_files, store_);
    if (!opened) {
        return;
    }
    journal_ = std::move(*opened);
    // A service cannot be moved, so it is made in place by this conversion.
    struct Maker {
        Rig& rig;

        operator net::Service() const {
            return {.store = rig.store_,
                    .log = rig.log_,
                    .world_memory = rig.world_memory_,
                    .buffers = rig.buffers_,
                    // A target may put its input in a request several times.
                    .limits = {.frame_bytes = 4 * max_input_bytes},
                    .world_id = rig.journal_->manifest().world,
                    .epoch = rig.journal_->position().epoch,
                    .now = [&clock = rig.clock_] { return clock.steady; }};
        }
    };
    service_.emplace(Maker{*this});
}

void Rig::require_tokens() {
    for (const access::Rights& rights : token_rights()) {
        service_->tokens.add(test::secret_of(rights.token), rights).value();
    }
}

void Rig::connect() {
    if (session_) {
        session_->input_ended();
    }
    // From a new host, so that no wrong token makes a later one wait.
    const auto host = fmt::format("host{}", service_->last_connection);
    session_.emplace(*service_, host + ":1", host, [] {});
}

std::string Rig::exchange(std::string_view bytes) {
    if (!session_) {
        connect();
    }
    std::string sent;
    while (!bytes.empty() && !session_->is_ending()) {
        invariant(session_->wants_input(), "a session with nothing to do takes input");
        const auto space = session_->input_space();
        const auto count = bytes.copy(reinterpret_cast<char*>(space.data()), space.size());
        bytes.remove_prefix(count);
        session_->received(count);
        settle(sent);
    }
    return sent;
}

void Rig::settle(std::string& sent) {
    do {
        service_->watches.begin_round(clock_.steady);
        while (net::go_on_with_round(*service_, {})) {
        }
        session_->take_turn();
        journal_->flush();
        scheduler_.drain();
        while (session_->outbox().has_ready()) {
            const auto before = sent.size();
            session_->outbox().peek(1, [&](auto piece) { sent += as_text(piece); });
            session_->sent(sent.size() - before);
        }
    } while (session_->has_work());
}

model::Reply Rig::run(const model::Request& request) {
    if (!session_) {
        exchange(hello());
    }
    std::vector<Frame> reply;
    const auto number = service_->counters.requests + 1;
    for (const auto& frame : split_frames(exchange(stream_of(model::encode(request, number))))) {
        reply.push_back(verified_frame(frame).value());
    }
    return model::decode(reply);
}

void Rig::tick() {
    clock_.advance(std::chrono::milliseconds(1));
    while (store_.expire()) {
    }
}

void Rig::stop_and_check() {
    session_.reset();
    store_.world().validate();
    journal_->close().value();
    const Rig again(files());
    invariant(again.is_open(), "what was written can be recovered");
    invariant(again.store_.sequence() == store_.sequence() && again.hash() == hash(),
              "what was committed replays to the same world");
}

std::string Rig::hash() const {
    return world::state_hash(store_.world());
}

const std::vector<access::Rights>& token_rights() {
    using enum access::Right;
    static const std::vector all = [] {
        const access::ComponentNames own{
            .names = {"Position", "Place", "Health", "Label", "Orders", "Inside", "Pals"}};
        auto seen = own;
        seen.names.insert(seen.names.end(), {"Team", "Bounds", "Sheet", "Pulse", "Account"});
        return std::vector<access::Rights>{access::all_rights("main"),
                                           {"player", seen, own, {spawn, despawn, schema, log}},
                                           {"viewer", seen, {}, {names}}};
    }();
    return all;
}

std::string hello(std::string_view more, const std::string& token) {
    return frame_of(
        "Hello",
        fmt::format(R"({{version: {}, name: "fuzz", id: {{high: {}, low: {}}}, token: "{}", {}}})",
                    protocol_version, client_id.high, client_id.low, test::secret_of(token), more));
}

}  // namespace ecsd::fuzz
