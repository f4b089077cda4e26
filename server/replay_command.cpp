#include "replay_command.hpp"

#include <cstdio>
#include <string>

#include "failure.hpp"
#include "fork.hpp"
#include "moment.hpp"
#include "random_id.hpp"
#include "request_summary.hpp"
#include "salvage.hpp"
#include "serve.hpp"
#include "served_past.hpp"
#include "state_hash.hpp"
#include "text.hpp"
#include "verification.hpp"

namespace ecsd {
namespace {

void say(std::FILE* stream, std::string_view line) {
    std::fputs((printable(line) + '\n').c_str(), stream);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void say_state(const commands::Store& store) {
    say(stdout, fmt::format("sequence {} hash {}", number(store.sequence()),
                            world::state_hash(store.world())));
}

/// Zero if it is not known.
Id world_of(const journal::Archive& archive) {
    return archive.manifest ? archive.manifest->world : Id{};
}

Result<void> fork_into(const std::string& target, const journal::Archive& archive,
                       const commands::Store& store, const journal::Ledger& ledger) {
    const auto forked = replay::fork_world(target, store, ledger, world_of(archive));
    return forked ? forked
                  : failure(forked.error().code, "{}. No world was made", forked.error().message);
}

void say_how_to_serve(const std::string& target) {
    say(stdout, fmt::format("made a new world; serve it with `ecsd --data {}`", target));
}

class Replay {
public:
    explicit Replay(const ReplayOptions& options) : options_(options), engine_(options.server) {}

    Result<ExitStatus> run() {
        if (options_.into) {
            ECSD_TRY(replay::check_target(options_.directory, *options_.into));
        }
        const auto recording = open();
        ECSD_TRY(recording);
        const auto period = replay::find_period(*recording, options_.since, options_.until);
        ECSD_TRY(period);
        since_ = options_.since ? std::optional{period->since} : std::nullopt;
        until_ = options_.until ? std::optional{period->until} : std::nullopt;

        replay::Player player(*recording, engine_.store);
        ECSD_TRY(options_.verify ? verify(player) : play(player));
        if (options_.into) {
            ECSD_TRY(
                fork_into(*options_.into, recording->archive(), engine_.store, player.ledger()));
            say_how_to_serve(*options_.into);
        }
        if (options_.serve && serve_past(player) != ExitStatus::done) {
            return ExitStatus::refused;
        }
        say_state(engine_.store);
        return ExitStatus::done;
    }

private:
    Result<replay::Recording> open() {
        const auto warn = [this](std::string_view message) {
            if (is_verifying_) {
                return;
            }
            if (options_.serve) {
                engine_.log.write(log::Level::warn, message);
            } else {
                say(stderr, fmt::format("ecsd: warning: {}", message));
            }
        };
        if (!options_.verify && !options_.until) {
            return replay::Recording::open(options_.directory, warn);
        }
        // Only the journal's end needs the manifest, so a kept mark outlives that too.
        auto archive = replay::open_archive(options_.directory);
        ECSD_TRY(archive);
        is_verifying_ = options_.verify;
        if (const auto manifest = archive->check_manifest(); !manifest) {
            if (archive->empty()) {
                return manifest.error();
            }
            warn(manifest.error().message + "; going on without it");
        }
        return replay::Recording(std::move(*archive), warn);
    }

    Result<void> play(replay::Player& player) const {
        const auto& recording = player.recording();
        if (!until_ && recording.damage()) {
            return *recording.damage();
        }
        const auto until = until_.value_or(recording.end());
        ECSD_TRY(player.seek(since_.value_or(until)));
        return player.play_to(until);
    }

    Result<void> verify(replay::Player& player) {
        const auto found = replay::verify(player, since_, until_);
        is_verifying_ = false;
        ECSD_TRY(found);
        // A server's first line of output says where it listens.
        std::FILE* const out = options_.serve ? stderr : stdout;
        for (const auto& damage : found->damage) {
            say(out, "damage: " + damage);
        }
        if (found->torn_tail) {
            say(out, "torn tail: " + *found->torn_tail);
        }
        say(out, fmt::format("checked {} in {}, and {}, of which replay reproduced {}",
                             counted(found->records, "record"), counted(found->segments, "segment"),
                             counted(found->snapshots, "snapshot"), found->snapshots_reproduced));
        if (!found->damage.empty()) {
            return failure(ErrorCode::damaged, "{} is damaged in {}", options_.directory,
                           counted(found->damage.size(), "place"));
        }
        return {};
    }

    ExitStatus serve_past(replay::Player& player) {
        const auto& recording = player.recording();
        if (const auto& damage = recording.damage()) {
            recording.warn(damage->message);
        }
        replay::ServedPast past(player, since_, inspect::summarise_request);
        engine_.store.attach(past);
        const auto how = fmt::format("read-only: a replay of world {} from {}, at sequence {}",
                                     to_string(world_of(recording.archive())),
                                     recording.archive().path, number(player.sequence()));
        // Its future is not the live world's, so no client may take one for the other.
        return serve(options_.server, engine_, {random_id(), random_id().low, how});
    }

    const ReplayOptions& options_;
    Engine engine_;
    std::optional<Sequence> since_;
    std::optional<Sequence> until_;
    bool is_verifying_ = false;
};

std::string describe_loss(const replay::Salvage& found) {
    const auto kept = number(found.ledger.sequence);
    const auto newest = number(found.newest);
    if (newest == kept) {
        return found.is_end_known
                   ? "no change"
                   : fmt::format(
                         "any change after sequence {}; no file shows whether there was one", kept);
    }
    auto text = newest == kept + 1 ? fmt::format("sequence {}", newest)
                                   : fmt::format("sequence {} to {}", kept + 1, newest);
    text += fmt::format(" ({}, of which {} can be read but not applied)",
                        counted(newest - kept, "change"), found.stranded_changes);
    return found.is_end_known ? text : text + ", and any that came later";
}

void report(const replay::Salvage& found, const RepairOptions& options) {
    for (const auto& damage : found.damage) {
        say(stdout, "damage: " + damage);
    }
    const auto& ledger = found.ledger;
    say(stdout, fmt::format("kept: the world at sequence {} ({}), from {} and {} after it",
                            number(ledger.sequence), to_rfc_3339(ledger.time),
                            found.snapshot.empty() ? "the start" : found.snapshot,
                            counted(number(ledger.sequence) - number(found.start), "change")));
    say(stdout, "lost: " + describe_loss(found));
    for (const auto& label : found.lost_marks) {
        say(stdout, fmt::format("lost: the moment of the mark {}", in_quotes(label)));
    }
    say(stdout, fmt::format("not copied: history and marks, which stay in {}", options.directory));
    say(stdout, fmt::format("new handles start at generation {}, so none that was lost comes to "
                            "mean another entity",
                            ledger.generation_floor | 1U));
}

}  // namespace

Result<ExitStatus> run_replay(const ReplayOptions& options) {
    return journal::catching_disk_errors([&] { return Replay(options).run(); });
}

Result<ExitStatus> run_repair(const RepairOptions& options) {
    ECSD_TRY(replay::check_target(options.directory, options.into));
    const auto archive = replay::open_archive(options.directory);
    ECSD_TRY(archive);
    replay::OfflineStore store;
    const auto found = replay::salvage(*archive, store);
    ECSD_TRY(found);
    ECSD_TRY(fork_into(options.into, *archive, store, found->ledger));
    report(*found, options);
    say_how_to_serve(options.into);
    say_state(store);
    return ExitStatus::done;
}

}  // namespace ecsd
