#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "base/block_pool.hpp"
#include "commands/store.hpp"
#include "support/catch.hpp"
#include "support/model/model_components.hpp"
#include "support/model/model_player.hpp"

namespace ecsd::model {

/// The ids that the first of `sample_components()` get.
enum Sample : std::uint32_t { position, health, enemy, burning, selected, team, bounds, gear };

/// The ids that `variable_samples()` get in a world that has no others.
namespace sample {
enum Variable : std::uint32_t {
    label,
    orders,
    trail,
    bag,
    friends,
    pulse,
    sheet,
    note,
    mail,
    hits,
    allies,
    prices,
    loot,
    memo
};
}  // namespace sample

/// A world in memory, whose time passes only when a test says so.
struct FakeHistory final : commands::WorldClock, commands::CommitLog {
    commands::WorldTime now() const override {
        ++readings;
        return time;
    }
    Result<void> append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                        std::span<const std::byte> /*record*/) override {
        return on_append();
    }

    commands::WorldTime time{};
    mutable int readings = 0;
    std::function<Result<void>()> on_append = [] { return Result<void>{}; };
};

struct NoHost final : commands::Host {
    Result<void> run(commands::Context& /*context*/, commands::HostCommand /*command*/) override {
        return Error{ErrorCode::unsupported_feature, "the host has no such command"};
    }
};

/// A store with its own memory, and no commands but the world's.
class TestStore {
public:
    /// Its pools keep no idle blocks, so each of their allocations reaches `operator new`.
    explicit TestStore(const commands::Limits& limits = {})
        : store_(limits, &world_memory_, &reply_memory_) {
        store_.attach({.clock = &history, .log = &history});
    }

    /// The outcome must not outlive the store.
    commands::Outcome execute(std::span<const Frame> frames, std::uint64_t reply_room = UINT64_MAX);

    Reply run(const Request& request);
    /// Runs one command, which must succeed.
    Answer answer(const Command& command);
    /// Runs a request, which must be refused.
    Error refusal(const Request& request);
    void define_samples() { answer(Define{sample_components()}); }

    /// In place of `history`. The log must outlive the store.
    void log_to(commands::CommitLog& log) { store_.attach({.clock = &history, .log = &log}); }

    /// Lets a tick pass, and tells the player.
    void pass_tick(Player& player);
    bool expire() { return store_.expire(); }
    bool compact(const world::Compactor::Tuning& tuning) { return store_.compact(tuning); }

    /// Shows every value, name and order, the hash, the sequence number and the next handles.
    std::string fingerprint();

    const world::World& world() const { return store_.world(); }
    std::size_t pooled_bytes() const { return world_memory_.used_bytes(); }

    FakeHistory history;
    std::string client_name = "test";
    commands::Surroundings* surroundings = nullptr;

private:
    NoHost host_;
    BlockPool world_memory_{0};
    BlockPool reply_memory_{0};
    commands::Store store_;
};

/// Ends the test unless this is the reply that the model predicts for the player's last request.
void require_predicted(Player& player, std::span<const Frame> reply);

/// The bytes of some frames, end to end.
std::string joined(std::span<const Frame> frames);

/// A command that is always refused.
inline Command doomed() {
    return Despawn{Handles{Entity{}}};
}

}  // namespace ecsd::model
