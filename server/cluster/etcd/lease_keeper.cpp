#include "cluster/etcd/lease_keeper.hpp"

#include <algorithm>
#include <utility>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

namespace ecsd::cluster {

LeaseKeeper::LeaseKeeper(Etcd& etcd, std::string_view cluster_name,
                         std::function<Etcd::Time()> clock)
    : etcd_(etcd), keys_(cluster_name), clock_(std::move(clock)), last_pulse_(clock_()) {}

void LeaseKeeper::read(Done done) {
    transact({.prefix = keys_.prefix}, deadline(), std::move(done));
}

void LeaseKeeper::swap(const Swap& swap, Done done) {
    Etcd::Transaction transaction{.revision = swap.revision, .prefix = keys_.prefix};
    transaction.puts.push_back({keys_.record, stored_form(swap.record)});
    const auto until = deadline();
    if (!swap.takes_lease) {
        transact(transaction, until, std::move(done));
        return;
    }
    transaction.puts.push_back({keys_.leader, to_string(swap.record.leader.id)});
    obtain(leader_, until,
           [this, transaction, until, done](const Result<Etcd::Lease>& lease) mutable {
               if (!lease) {
                   done(lease.error());
                   return;
               }
               transaction.puts.back().lease = *lease;
               transact(transaction, until, done);
           });
}

void LeaseKeeper::transact(const Etcd::Transaction& transaction, Etcd::Time until, Done done) {
    const auto lease = transaction.puts.empty() ? Etcd::Lease::none : transaction.puts.back().lease;
    const auto answered = [this, lease, known = shown_ ? shown_revision_ : 0,
                           done = std::move(done)](const Result<Etcd::Entries>& entries) {
        if (!entries) {
            forget_if_gone(leader_, lease, entries.error());
            done(entries.error());
            return;
        }
        // Someone has deleted the presence, or has restored etcd from a backup.
        if (shown_ && shown_revision_ == known &&
            std::ranges::find(*entries, known, &Etcd::Entry::revision) == entries->end()) {
            shown_.reset();
        }
        done(view_of(keys_, *entries));
    };
    etcd_.transact(transaction, until, answered);
}

void LeaseKeeper::resign() {
    release(leader_);
}

void LeaseKeeper::announce(const Presence& presence) {
    if (presence_ && presence_->id != presence.id) {
        release(member_);
    }
    presence_ = presence;
}

void LeaseKeeper::pulse(std::chrono::milliseconds patience) {
    last_pulse_ = clock_();
    patience_ = patience;
}

void LeaseKeeper::leave() {
    presence_.reset();
    release(leader_);
    release(member_);
}

void LeaseKeeper::upkeep() {
    const auto now = clock_();
    const auto silence = std::chrono::floor<std::chrono::milliseconds>(now - last_pulse_);
    if (patience_ && silence > *patience_) {
        return;
    }
    if (now >= next_renewal_) {
        next_renewal_ = now + renewal_interval;
        renew(leader_);
        renew(member_);
    }
    if (presence_ && !is_writing_ && now >= next_write_) {
        presence_->is_busy = silence > busy_after;
        show_presence();
    }
}

void LeaseKeeper::show_presence() {
    Etcd::Entry entry{keys_.member(presence_->id), stored_form(*presence_)};
    if (shown_ && shown_->value == entry.value && shown_->lease == member_.lease) {
        return;
    }
    is_writing_ = true;
    shown_.reset();
    // An answer from etcd ends this pause.
    next_write_ = clock_() + renewal_interval;
    obtain(member_, deadline(), [this, entry](const Result<Etcd::Lease>& lease) {
        if (lease) {
            write_presence({entry.key, entry.value, *lease});
        } else {
            is_writing_ = false;
        }
    });
}

void LeaseKeeper::write_presence(Etcd::Entry entry) {
    const auto answered = [this, lease = entry.lease](const Result<Etcd::Entries>& entries) {
        is_writing_ = false;
        if (!entries) {
            forget_if_gone(member_, lease, entries.error());
            return;
        }
        next_write_ = {};
        shown_ = entries->empty() ? std::nullopt : std::optional(entries->front());
        shown_revision_ = shown_ ? shown_->revision : 0;
    };
    Etcd::Transaction transaction{.revision = shown_revision_, .prefix = entry.key};
    transaction.puts.push_back(std::move(entry));
    etcd_.transact(transaction, deadline(), answered);
}

void LeaseKeeper::obtain(Holding& holding, Etcd::Time until, Etcd::Done<Etcd::Lease> done) {
    if (holding.lease != Etcd::Lease::none) {
        done(holding.lease);
        return;
    }
    etcd_.grant(lease_time, until,
                [this, &holding, releases = holding.releases,
                 done = std::move(done)](const Result<Etcd::Lease>& lease) {
                    if (lease && holding.releases != releases) {
                        revoke(*lease);
                        done(Error{ErrorCode::superseded, "the lease has been given up"});
                        return;
                    }
                    if (lease) {
                        holding.lease = *lease;
                    }
                    done(lease);
                });
}

void LeaseKeeper::release(Holding& holding) {
    ++holding.releases;
    if (holding.lease != Etcd::Lease::none) {
        revoke(std::exchange(holding.lease, Etcd::Lease::none));
    }
}

void LeaseKeeper::revoke(Etcd::Lease lease) {
    ++revocations_;
    // If this fails, the lease runs out.
    etcd_.revoke(lease, deadline(), [this](const Result<void>& /*revoked*/) { --revocations_; });
}

void LeaseKeeper::renew(Holding& holding) {
    if (holding.lease == Etcd::Lease::none) {
        return;
    }
    etcd_.renew(holding.lease, deadline(),
                [&holding, lease = holding.lease](const Result<void>& renewed) {
                    if (!renewed) {
                        forget_if_gone(holding, lease, renewed.error());
                    }
                });
}

void LeaseKeeper::forget_if_gone(Holding& holding, Etcd::Lease lease, const Error& error) {
    if (error.code == Etcd::lease_is_gone && holding.lease == lease) {
        holding.lease = Etcd::Lease::none;
    }
}

}  // namespace ecsd::cluster
