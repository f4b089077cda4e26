// The parts of Replica that only a member of a cluster uses.

#include <utility>

#include "base/failure.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/cut.hpp"
#include "replication/replica/directory.hpp"
#include "replication/replica/link.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::replication {

Result<Id> Replica::prepare(journal::Disk& disk) {
    const auto has_world = journal::catching_disk_errors([&] { return prepare_directory(disk); });
    ECSD_TRY(has_world);
    const auto archive = journal::Archive::open(disk);
    ECSD_TRY(archive);
    if (*has_world) {
        ECSD_TRY(archive->check_manifest());
    }
    return archive->world();
}

Result<std::unique_ptr<Replica>> Replica::open_member(journal::Environment environment,
                                                      journal::Settings settings,
                                                      const Limits& limits,
                                                      commands::Store& store) {
    const auto archive = journal::Archive::open(environment.disk);
    ECSD_TRY(archive);
    settings.sync = journal::SyncMode::always;
    std::unique_ptr<Replica> replica(new Replica(environment, settings, limits, store, {}));
    replica->standing_.emplace();
    if (archive->manifest && archive->manifest->is_replica) {
        ECSD_TRY(replica->open_journal());
    } else if (archive->manifest) {
        // An ordinary start, which puts new handles beyond any that a crash has lost.
        auto opened = journal::Journal::open(std::move(environment), settings, store);
        ECSD_TRY(opened);
        if ((*opened)->ledger().position() != (*opened)->position()) {
            (*opened)->abandon();
            return failure(ErrorCode::disk_full, "the disk of {} is full", archive->path);
        }
        (*opened)->follow();
        replica->take_journal(std::move(*opened));
    }
    return replica;
}

Result<void> Replica::found(Id world) {
    const Seed empty{environment_.random(), world, environment_.wall_clock()};
    ECSD_TRY(commit_seed(empty));
    auto opened = open_journal();
    if (!opened) {
        stop(opened.error());
    }
    return opened;
}

void Replica::aim_at(const std::string& leader, const Standing& standing) {
    if (leader == refusal_.leader && standing == standing_) {
        return;
    }
    if (link_ != nullptr) {
        marks_.value().cancel();
        link_->close();
    }
    set_leader(leader);
    standing_ = standing;
    if (!leader.empty() && problem_.empty()) {
        problem_ = "it has yet to connect";
    }
    events.on_new_leader();
}

bool Replica::take_sign_of_leader() noexcept {
    // Records that are waiting here keep the link from reading any more.
    return std::exchange(has_heard_, false) || (link_ != nullptr && !link_->wants_input());
}

void Replica::excuse_leader() noexcept {
    if (link_ != nullptr) {
        link_->excuse();
    }
}

void Replica::beat() {
    ++beats_;
    confirmed_round_ = heard_round_;
    if (wake_link_) {
        wake_link_();
    }
}

Result<void> Replica::cut(Place place) {
    const auto last = store_.sequence();
    source_.attach(nullptr);
    journal_->flush();
    journal_->abandon();
    journal_ = nullptr;
    Result<std::string> kept = std::string();
    Result<void> opened;
    try {
        kept = journal::cut_journal(environment_, place);
    } catch (const journal::SyncError& error) {
        opened = error.error();
    } catch (const journal::DiskError& error) {
        kept = error.error();
    }
    if (!kept && kept.error().code == ErrorCode::history_lost) {
        opened = failure(ErrorCode::history_lost,
                         "the cluster's leader lacks this member's changes after sequence {}, and "
                         "{}. Move it away, and the member seeds itself again",
                         number(place.sequence), kept.error().message);
    }
    opened = opened ? reload() : opened;
    if (!opened) {
        stop(opened.error());
        return opened;
    }
    events.on_new_epoch(true);
    ECSD_TRY(kept);
    environment_.log.announce(
        last > place.sequence ? log::Level::warn : log::Level::info,
        fmt::format("cut the journal back from sequence {} to {}, since the leader lacks the rest, "
                    "which is kept in {}",
                    number(last), number(place.sequence), *kept));
    return {};
}

}  // namespace ecsd::replication
