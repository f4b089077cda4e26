#include "replay_command.hpp"

#include <csignal>
#include <cstdio>
#include <string>

#include "base/failure.hpp"
#include "base/random_id.hpp"
#include "base/text.hpp"
#include "debugger/request_summary.hpp"
#include "findings.hpp"
#include "journal/disk/disk.hpp"
#include "replay/fork.hpp"
#include "replay/moment.hpp"
#include "replay/served_past.hpp"
#include "replay/verification.hpp"
#include "serve.hpp"

namespace ecsd {
namespace {

void say_aside(std::string_view line) {
    std::fputs((printable(line) + '\n').c_str(), stderr);
}

class Replay {
public:
    explicit Replay(const ReplayOptions& options) : options_(options), engine_(options.server) {}

    Result<ExitStatus> run() {
        if (options_.serve) {
            // The server handles it only once the past has been loaded.
            std::signal(SIGHUP, SIG_IGN);
        }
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
        if (options_.serve) {
            player.keep_waypoints({.bytes = engine_.store.memory().bytes() / 2});
        }
        ECSD_TRY(options_.verify ? verify(player) : play(player));
        if (options_.into) {
            ECSD_TRY(replay::fork_world(*options_.into, engine_.store, player.ledger(),
                                        recording->archive().world()));
            findings_.say_world_is_made(*options_.into);
        }
        if (options_.serve) {
            const auto disk =
                journal::open_directory(options_.directory, journal::Disk::Access::read);
            ECSD_TRY(disk);
            if (serve_past(player, **disk) != ExitStatus::done) {
                return ExitStatus::refused;
            }
        }
        return findings_.finish(engine_.store);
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
                say_aside(fmt::format("ecsd: warning: {}", message));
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
        const auto say = [this](std::string_view line) {
            options_.serve ? say_aside(line) : findings_.say(line);
        };
        for (const auto& damage : found->damage) {
            say("damage: " + damage);
        }
        if (found->torn_tail) {
            say("torn tail: " + *found->torn_tail);
        }
        say(fmt::format("checked {} in {}, and {}, of which replay reproduced {}",
                        counted(found->records, "record"), counted(found->segments, "segment"),
                        counted(found->snapshots, "snapshot"), found->snapshots_reproduced));
        if (!found->damage.empty()) {
            return failure(ErrorCode::damaged, "{} is damaged in {}", options_.directory,
                           counted(found->damage.size(), "place"));
        }
        return {};
    }

    ExitStatus serve_past(replay::Player& player, const journal::Disk& disk) {
        const auto& recording = player.recording();
        if (const auto& damage = recording.damage()) {
            recording.warn(damage->message);
        }
        replay::ServedPast past(player, since_, debugger::summarise_request);
        engine_.store.attach(past.history());
        const auto how = fmt::format("read-only: a replay of world {} from {}, at sequence {}",
                                     to_string(recording.archive().world()),
                                     recording.archive().path, number(player.sequence()));
        // Its future is not the live world's, so no client may take one for the other.
        return serve(options_.server, engine_,
                     {random_id(), random_id().low, how, nullptr,
                      net::PastSource{disk.descriptor(), options_.directory, since_}});
    }

    const ReplayOptions& options_;
    Engine engine_;
    Findings findings_;
    std::optional<Sequence> since_;
    std::optional<Sequence> until_;
    bool is_verifying_ = false;
};

}  // namespace

Result<ExitStatus> run_replay(const ReplayOptions& options) {
    return journal::catching_disk_errors([&] { return Replay(options).run(); });
}

}  // namespace ecsd
