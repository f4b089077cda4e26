// The parts of Member that start it, keep its time and end it.

#include "cluster/member.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/election.hpp"

namespace ecsd::cluster {
namespace {

/// A member whose disk is full must still start.
void renew(const Identity& identity, journal::Disk& disk) {
    try {
        identity.write(disk);
    } catch (const journal::DiskError& error) {
        if (error.error().code != ErrorCode::disk_full) {
            throw;
        }
    }
}

}  // namespace

Member::Member(journal::Environment environment, Settings settings, Coordinator& coordinator)
    : environment_(std::move(environment)),
      settings_(std::move(settings)),
      coordinator_(coordinator) {}

Result<std::unique_ptr<Member>> Member::open(journal::Environment environment,
                                             const journal::Settings& journal_settings,
                                             const replication::Limits& limits, Settings settings,
                                             commands::Store& store, Coordinator& coordinator) {
    std::unique_ptr<Member> member(new Member(environment, std::move(settings), coordinator));
    const auto world = replication::Replica::prepare(environment.disk);
    ECSD_TRY(world);
    ECSD_TRY(journal::catching_disk_errors([&] { return member->load_identity(*world); }));

    // First, or empty members could found the cluster while this one loads its world.
    const Identity& identity = member->identity_;
    coordinator.announce({.id = identity.id, .world = *world, .term = identity.term});
    coordinator.pulse(timing::longest_load);
    auto replica =
        replication::Replica::open_member(std::move(environment), journal_settings, limits, store);
    ECSD_TRY(replica);

    Member* const self = member.get();
    self->replica_ = std::move(*replica);
    auto& heard = self->replica_->events;
    heard.on_new_epoch = [self](bool /*is_seeded*/) { self->events.on_new_epoch(); };
    heard.on_stop = [self](const Error& why) { self->stop(why); };
    heard.on_cut = [self](journal::Place place) { return self->cut(place); };
    heard.on_superseded = [self] { self->doubt_itself(); };
    heard.on_synced = [self] {
        if (self->leadership_) {
            self->leadership_->settle();
            self->on_progress();
        }
    };
    self->doubt_itself();
    self->update_service();
    store.attach({self, self, self, self});
    return member;
}

Result<void> Member::load_identity(Id world) {
    journal::Disk& disk = environment_.disk;
    const auto stored = Identity::read(disk);
    ECSD_TRY(stored);
    Identity identity = stored->value_or(Identity{});
    if (identity.cluster != settings_.name) {
        // A second cluster would be a second writer of the same world.
        if (identity.term > 0 && world != Id{}) {
            return failure(ErrorCode::invalid_argument,
                           "{} belongs to the cluster {}, and not to {}, so nothing was changed",
                           disk.path({}), in_quotes(identity.cluster), in_quotes(settings_.name));
        }
        identity = {.cluster = settings_.name};
    } else if (identity.id == Id{}) {
        say(log::Level::warn,
            fmt::format("{} is a copy, so it joins as a new member", disk.path({})));
    }
    // Rule `new_disk_new_id`. A directory that has lost its world is a new disk too.
    if (identity.id == Id{} || (identity.term > 0 && world == Id{})) {
        identity.id = environment_.random();
        identity.write(disk);
    } else {
        // Or an earlier copy that was put back in place would match this file, and keep the id.
        renew(identity, disk);
    }
    identity_ = std::move(identity);
    return {};
}

Result<void> Member::keep(Identity identity) {
    try {
        if (has_world() && identity.term > 0) {
            journal().mark_as_copy();
        }
        identity.write(environment_.disk);
    } catch (const journal::SyncError& error) {
        stop(error.error());
        return error.error();
    } catch (const journal::DiskError& error) {
        return error.error();
    }
    identity_ = std::move(identity);
    return {};
}

void Member::start(std::string address) {
    address_ = std::move(address);
    last_view_ = last_tick_ = environment_.steady_clock();
    say(log::Level::info,
        fmt::format("this is member {} of the cluster {}, at {}", to_string(identity_.id),
                    settings_.name, printable(address_)));
    coordinator_.announce(presence());
    call_etcd();
}

void Member::tick() {
    if (has_stopped_) {
        return;
    }
    const auto passed = std::chrono::floor<Time>(environment_.steady_clock() - last_tick_);
    last_tick_ += passed;
    now_ += std::min(passed, timing::longest_tick);
    watch_disk();
    if (leadership_) {
        leadership_->tick(is_view_fresh());
        consider_giving_way();
    } else {
        choose_leader();
    }
    go_on_with_handover();
    update_service();
    consider_swapping();
    flush();
    coordinator_.announce(presence());
    if (is_call_due()) {
        call_etcd();
    }
    go_on_leaving();
}

void Member::watch_disk() {
    const auto synced = has_world() ? static_cast<std::uint64_t>(journal().released()) : 0;
    if (std::exchange(synced_index_, synced) != synced || !has_world() ||
        synced == journal().ledger().index) {
        synced_at_ = now_;
    }
    // The world's thread uses the disk too. If it stops while a sync is overdue, that is why.
    coordinator_.pulse(now_ - synced_at_ > timing::silence ? timing::stall : timing::longest_work);
}

bool Member::is_disk_stuck() const {
    return now_ - synced_at_ > timing::stall_with(journal().unsynced_bytes());
}

bool Member::is_fit() const {
    return has_world() && !is_leaving_ && now_ >= unfit_until_ && !journal().refuses_writes() &&
           !is_disk_stuck();
}

Activity Member::activity() const noexcept {
    return leadership_      ? Activity::leading
           : hears_leader() ? Activity::following
                            : Activity::waiting;
}

Presence Member::presence() const {
    Presence own = presence_with_end();
    if (own.activity != Activity::waiting) {
        own.end = {};
        own.sequence = {};
    }
    return own;
}

Presence Member::presence_with_end() const {
    return {.id = identity_.id,
            .address = address_,
            .world = world(),
            .term = identity_.term,
            .revision = revision_,
            .activity = activity(),
            .is_fit = is_fit(),
            .end = has_world() ? JournalEnd{journal().ledger().term, journal().ledger().index}
                               : JournalEnd{},
            .sequence = has_world() ? journal().ledger().sequence : Sequence{},
            .doubt = is_in_doubt() ? doubt_ : 0,
            .answers = contending_since_ && record() != nullptr
                           ? doubts_of_others(view_.value(), identity_.id)
                           : std::vector<std::uint64_t>{}};
}

void Member::leave(std::function<void()> done) {
    is_leaving_ = true;
    coordinator_.announce(presence());
    if (!leadership_) {
        done();
        return;
    }
    on_left_ = std::move(done);
    if (handover_) {
        handover_->is_forced = true;
        handover_->deadline = std::min(handover_->deadline, now_ + timing::forced_stage);
    }
    go_on_leaving();
}

// It may lead again by the end of an earlier handover, and then needs another.
void Member::go_on_leaving() {
    if (!on_left_ || handover_) {
        return;
    }
    if (leadership_) {
        const auto successor = choose_successor({});
        begin_handover({.successor = successor ? *successor : Seat{}, .is_forced = true});
    } else {
        std::exchange(on_left_, nullptr)();
    }
}

Result<void> Member::close() {
    events = {};
    has_stopped_ = true;
    handover_.reset();
    recovery_.reset();
    step_down("it is stopping");
    return replica_->close();
}

void Member::stop(const Error& why) {
    if (!std::exchange(has_stopped_, true)) {
        coordinator_.resign();
        events.on_stop(why);
    }
}

void Member::say(log::Level level, std::string_view text) const {
    environment_.log.announce(level, text);
}

}  // namespace ecsd::cluster
