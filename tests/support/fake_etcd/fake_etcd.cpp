#include "support/fake_etcd/fake_etcd.hpp"

#include <algorithm>

#include "cluster/etcd/layout.hpp"

namespace ecsd::test {
namespace {

Error no_such_lease() {
    return {cluster::Etcd::lease_is_gone, "requested lease not found"};
}

}  // namespace

void FakeEtcd::run() {
    const auto end = now();
    while (!requests_.empty() && requests_.begin()->first <= end) {
        const auto request = requests_.extract(requests_.begin());
        advance_to(request.key());
        if (!is_down_) {
            request.mapped()();
        }
    }
    advance_to(end);
}

void FakeEtcd::advance_to(Etcd::Time time) {
    time_ = std::max(time_, time);
    for (auto next = leases_.begin(); next != leases_.end() && !is_down_;) {
        if (const auto [lease, term] = *next++; term.end <= time_) {
            revoke(lease).value();
        }
    }
}

cluster::View FakeEtcd::view() const {
    const cluster::Keys keys(cluster_name);
    return view_of(keys, under(keys.prefix)).value();
}

void FakeEtcd::set_down(bool is_down) {
    run();
    if (std::exchange(is_down_, is_down) && !is_down) {
        for (auto& [lease, term] : leases_) {
            term.end = time_ + term.lifetime;
        }
    }
}

void FakeEtcd::expire_leases() {
    while (!leases_.empty()) {
        revoke(leases_.begin()->first).value();
    }
}

void FakeEtcd::erase(std::string_view prefix) {
    std::erase_if(entries_, [&](const auto& pair) { return pair.first.starts_with(prefix); });
    ++revision_;
}

void FakeEtcd::put(const std::string& key, const std::string& value) {
    entries_[key] = {key, value, Etcd::Lease::none, ++revision_};
}

void FakeEtcd::erase_record() {
    erase(cluster::Keys(cluster_name).record);
}

void FakeEtcd::restore_backup() {
    revision_ = backup_.value().revision;
    entries_ = backup_.value().entries;
    leases_ = backup_.value().leases;
}

void FakeEtcd::send(Etcd::Time arrival, std::function<void()> request) {
    requests_.emplace(arrival, std::move(request));
}

cluster::Etcd::Entries FakeEtcd::under(std::string_view prefix) const {
    Etcd::Entries found;
    for (const auto& [key, entry] : entries_) {
        if (key.starts_with(prefix)) {
            found.push_back(entry);
        }
    }
    return found;
}

Result<cluster::Etcd::Entries> FakeEtcd::transact(const Etcd::Transaction& transaction) {
    const auto& [puts, revision, prefix] = transaction;
    const auto guard = puts.empty() ? entries_.end() : entries_.find(puts.front().key);
    if (puts.empty() || revision != (guard == entries_.end() ? 0 : guard->second.revision)) {
        return under(prefix);
    }
    if (std::ranges::any_of(puts, [&](const Etcd::Entry& entry) {
            return entry.lease != Etcd::Lease::none && !leases_.contains(entry.lease);
        })) {
        return no_such_lease();
    }
    ++revision_;
    for (const auto& entry : puts) {
        entries_[entry.key] = {entry.key, entry.value, entry.lease, revision_};
    }
    if (on_swap && puts.front().key == cluster::Keys(cluster_name).record) {
        on_swap(view());
    }
    return under(prefix);
}

Result<cluster::Etcd::Lease> FakeEtcd::grant(std::chrono::seconds lifetime) {
    const Etcd::Lease lease{++grants_};
    leases_.emplace(lease, Term{lifetime, time_ + lifetime});
    return lease;
}

Result<void> FakeEtcd::renew(Etcd::Lease lease) {
    const auto found = leases_.find(lease);
    if (found == leases_.end()) {
        return no_such_lease();
    }
    found->second.end = time_ + found->second.lifetime;
    return {};
}

Result<void> FakeEtcd::revoke(Etcd::Lease lease) {
    if (leases_.erase(lease) == 0) {
        return no_such_lease();
    }
    if (std::erase_if(entries_, [&](const auto& pair) { return pair.second.lease == lease; }) > 0) {
        ++revision_;
    }
    return {};
}

}  // namespace ecsd::test
