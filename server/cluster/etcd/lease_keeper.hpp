#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd.hpp"
#include "cluster/etcd/layout.hpp"

namespace ecsd::cluster {

/// All that a `Coordinator` decides, with no thread or clock of its own. No answer may come from
/// `etcd` once this has gone.
class LeaseKeeper : public Coordinator {
public:
    /// Call `upkeep` this often.
    static constexpr std::chrono::milliseconds tick{50};

    LeaseKeeper(Etcd& etcd, std::string_view cluster_name, std::function<Etcd::Time()> clock);

    void read(Done done) override;
    void swap(const Swap& swap, Done done) override;
    void resign() override;
    void announce(const Presence& presence) override;
    void pulse(std::chrono::milliseconds patience) override;

    void upkeep();

    /// Gives up both leases.
    void leave();
    /// Whether etcd has yet to answer about a lease that has been given up.
    bool is_revoking() const { return revocations_ > 0; }

private:
    struct Holding {
        Etcd::Lease lease = Etcd::Lease::none;
        /// How often it has been given up. A lease that was asked for before then is not kept.
        std::uint64_t releases = 0;
    };

    Etcd::Time deadline() const { return clock_() + call_timeout; }
    void obtain(Holding& holding, Etcd::Time until, Etcd::Done<Etcd::Lease> done);
    void release(Holding& holding);
    void revoke(Etcd::Lease lease);
    void renew(Holding& holding);
    static void forget_if_gone(Holding& holding, Etcd::Lease lease, const Error& error);

    void transact(const Etcd::Transaction& transaction, Etcd::Time until, Done done);
    void show_presence();
    void write_presence(Etcd::Entry entry);

    Etcd& etcd_;
    Keys keys_;
    std::function<Etcd::Time()> clock_;

    Etcd::Time last_pulse_;
    std::optional<std::chrono::milliseconds> patience_;
    Etcd::Time next_renewal_;
    Holding leader_;
    Holding member_;
    int revocations_ = 0;

    std::optional<Presence> presence_;
    /// What etcd has under this member's key, unless a write of it is in doubt.
    std::optional<Etcd::Entry> shown_;
    /// Each write replaces just this revision, so a late one cannot undo a newer one.
    std::uint64_t shown_revision_ = 0;
    bool is_writing_ = false;
    Etcd::Time next_write_;
};

}  // namespace ecsd::cluster
