#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/journal.hpp"
#include "support/catch.hpp"
#include "support/fake_disk/fake_clock.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"
#include "support/model/model_player.hpp"

namespace ecsd::test {

/// Limits so small that a few requests rotate, snapshot and prune.
journal::Settings tiny_settings(journal::SyncMode sync = journal::SyncMode::always);

/// A store, and the requests of one client.
class StoreClient : private commands::Host {
public:
    explicit StoreClient(const commands::Limits& limits = {});

    commands::Frames execute(std::span<const Frame> frames,
                             std::optional<Sequence> resumed_at = {});
    model::Reply run(const model::Request& request);
    /// Plays a player's next request, which may be refused, but not by the journal. First a tick
    /// passes, and what is due expires.
    void play(model::Player& player);
    /// The two halves of `play`, each of which takes at most one sequence number.
    void pass_tick(model::Player& player);
    void play_request(model::Player& player);
    /// The request must succeed.
    model::Handles spawn(std::uint32_t count = 1);
    std::optional<Error> despawn(const model::Handles& handles);
    /// Sends a spawn of one entity as a retry of request `number`.
    model::Reply retry(std::uint64_t number, Sequence seen);

    std::uint64_t sequence() const { return static_cast<std::uint64_t>(store.sequence()); }
    std::string hash() const;

    commands::Store store;
    Id id{7, 7};
    /// Only a journal reads it by itself.
    FakeClock clock;

private:
    Result<void> run(commands::Context& context, commands::HostCommand command) override;

    /// Above any that a player uses.
    std::uint64_t number_ = 1'000'000;
};

/// A store with its journal, on a disk that must outlive it. Ending without `close` is a kill.
class TestServer : public StoreClient {
public:
    /// Filled in when a command about history is answered.
    struct Answer {
        bool is_given = false;
        std::optional<Error> error;
        commands::Frames reply;
    };

    /// It sets no spare room aside unless the settings name a size of their own.
    explicit TestServer(FakeDisk& fake_disk, const journal::Settings& settings = {},
                        const commands::Limits& limits = {}, const FakeClock& start = {});

    /// Requires that the directory opened.
    journal::Journal& journal() const;

    /// Flushes, and lets all work finish.
    void settle();
    /// Spawns an entity, and settles.
    void change();
    /// Changes the world, and takes a snapshot, which must succeed.
    void change_and_snapshot();
    void close();

    std::shared_ptr<const Answer> snapshot();
    std::shared_ptr<const Answer> mark(const std::string& label, bool keep);
    std::shared_ptr<const Answer> unmark(const std::string& label);
    /// Begins a backup, and gives its files' names.
    std::vector<std::string> begin_backup();
    Files read_backup(const std::vector<std::string>& names);

    std::vector<std::string> labels() const;
    /// All that was logged.
    std::string logged() const;

    FakeDisk& disk;
    ManualScheduler scheduler;
    /// Why the directory did not open.
    std::optional<Error> refusal;
    std::vector<Error> failures;

private:
    template <class Build>
    std::shared_ptr<const Answer> ask(Build build);

    log::Log log_{{.lines = 64, .standard_error = false}};
    std::unique_ptr<journal::Journal> journal_;
};

/// The handles that a request's spawns were given.
model::Handles spawned_by(const model::Request& request, const model::Reply& reply);

/// In order.
std::vector<std::string> names_in(const Files& files, std::string_view prefix);

}  // namespace ecsd::test
