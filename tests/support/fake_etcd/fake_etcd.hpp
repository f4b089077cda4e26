#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd.hpp"

namespace ecsd::test {

/// What etcd holds, and the requests that are on their way to it. It has no thread, and does
/// nothing between calls of `run`. Members reach it through a `FakeCoordinator` each.
class FakeEtcd {
public:
    using Etcd = cluster::Etcd;

    static constexpr std::string_view cluster_name = "test";

    explicit FakeEtcd(std::function<Etcd::Time()> clock) : clock_(std::move(clock)) {}

    Etcd::Time now() const { return clock_(); }

    /// Runs the requests that have arrived by now and ends the leases that have run out, in the
    /// order of their times.
    void run();

    /// What a read would show now.
    cluster::View view() const;
    /// It rises with each change.
    std::uint64_t revision() const { return revision_; }

    /// While it is down, requests are lost as they arrive and no lease runs out. Afterwards each
    /// lease has its whole time again, as in etcd.
    void set_down(bool is_down);
    void expire_leases();
    /// As `etcdctl del --prefix` and `etcdctl put` do.
    void erase(std::string_view prefix);
    void put(const std::string& key, const std::string& value);
    void erase_record();
    /// As `etcdctl snapshot save` and `restore` do. It must be down for the second.
    void save_backup() { backup_ = {revision_, entries_, leases_}; }
    void restore_backup();
    bool has_backup() const { return backup_.has_value(); }

    /// It is called after each swap that lands.
    std::function<void(const cluster::View&)> on_swap;

    // For `FakeCoordinator`. A request outlives its sender, and calls one of the other four.
    void send(Etcd::Time arrival, std::function<void()> request);
    Result<Etcd::Entries> transact(const Etcd::Transaction& transaction);
    Result<Etcd::Lease> grant(std::chrono::seconds lifetime);
    Result<void> renew(Etcd::Lease lease);
    Result<void> revoke(Etcd::Lease lease);

private:
    struct Term {
        std::chrono::seconds lifetime;
        Etcd::Time end;
    };

    struct Backup {
        std::uint64_t revision;
        std::map<std::string, Etcd::Entry> entries;
        std::map<Etcd::Lease, Term> leases;
    };

    Etcd::Entries under(std::string_view prefix) const;
    void advance_to(Etcd::Time time);

    std::function<Etcd::Time()> clock_;
    Etcd::Time time_;
    bool is_down_ = false;
    std::uint64_t revision_ = 1;
    std::int64_t grants_ = 0;
    std::map<std::string, Etcd::Entry> entries_;
    std::map<Etcd::Lease, Term> leases_;
    std::optional<Backup> backup_;
    std::multimap<Etcd::Time, std::function<void()>> requests_;
};

}  // namespace ecsd::test
