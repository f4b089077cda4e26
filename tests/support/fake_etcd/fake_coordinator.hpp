#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd.hpp"
#include "cluster/etcd/lease_keeper.hpp"
#include "support/fake_etcd/fake_etcd.hpp"

namespace ecsd::test {

enum class EtcdCall : std::uint8_t { read, swap, presence, grant, renewal, revocation };

/// What the network does to one call. Calls whose delays differ overtake each other.
struct EtcdFate {
    using Delay = std::chrono::microseconds;

    /// Past `Coordinator::call_timeout`, the call fails first and runs afterwards.
    Delay request_delay{};
    Delay reply_delay{};
    bool loses_request = false;
    bool loses_reply = false;
    /// The call also goes to a second URL, where it arrives this long after it was made.
    std::optional<Delay> repeat_delay{};
};

/// One process's coordinator: the real `LeaseKeeper`, on a fake etcd that must outlive it.
class FakeCoordinator : public cluster::Coordinator, private cluster::Etcd {
public:
    using Done = Coordinator::Done;

    explicit FakeCoordinator(FakeEtcd& etcd);
    FakeCoordinator(const FakeCoordinator&) = delete;
    FakeCoordinator& operator=(const FakeCoordinator&) = delete;
    ~FakeCoordinator() override;

    void read(Done done) override { keeper_.read(held(std::move(done))); }
    void swap(const cluster::Swap& swap, Done done) override {
        keeper_.swap(swap, held(std::move(done)));
    }
    void resign() override { keeper_.resign(); }
    void announce(const cluster::Presence& presence) override { keeper_.announce(presence); }
    void pulse(std::chrono::milliseconds patience) override { keeper_.pulse(patience); }

    /// A turn of the coordinator's own thread, which also runs etcd. Call it at least every
    /// `LeaseKeeper::tick`, unless the process is stopped.
    void run();
    /// A turn of the world's thread: calls one `done` whose answer has come. False if none has.
    bool deliver();

    /// It is asked about each call. Unset, nothing is lost or delayed.
    std::function<EtcdFate(EtcdCall)> fate;
    /// New requests, and replies that arrive, are lost. Set it before the destructor for a crash.
    bool is_cut_off = false;

private:
    struct Pending;

    void transact(const Transaction& transaction, Time deadline, Etcd::Done<Entries> done) override;
    void grant(std::chrono::seconds lifetime, Time deadline, Etcd::Done<Lease> done) override;
    void renew(Lease lease, Time deadline, Etcd::Done<void> done) override;
    void revoke(Lease lease, Time deadline, Etcd::Done<void> done) override;

    template <class Answer, class Request>
    void call(EtcdCall kind, Request request, Time deadline, Etcd::Done<Answer> done);
    bool take_reply();
    Done held(Done done);

    FakeEtcd& etcd_;
    cluster::LeaseKeeper keeper_;
    std::list<std::shared_ptr<Pending>> pending_;
    std::deque<std::function<void()>> answers_;
};

}  // namespace ecsd::test
