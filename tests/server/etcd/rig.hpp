#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd.hpp"
#include "cluster/etcd/etcd_coordinator.hpp"
#include "cluster/etcd/etcd_settings.hpp"
#include "support/catch.hpp"
#include "support/daemon/real_etcd.hpp"
#include "support/fake_etcd/fake_coordinator.hpp"
#include "support/fake_etcd/fake_etcd.hpp"

namespace ecsd::test {

inline cluster::ClusterRecord record_of_term(std::uint64_t term) {
    const cluster::Seat leader{{1, term}, "tls:[::1]:7340"};
    return {{7, 8}, term,     leader,        {leader, {{2, 2}, "b\"ü:1"}},
            {2, 2}, term - 1, term % 2 == 0, Sequence{term + 5}};
}

/// Plays the world's thread for some coordinators.
class Rig {
public:
    using Coordinator = cluster::Coordinator;
    using View = cluster::View;

    static constexpr std::chrono::milliseconds step_time{10};

    virtual ~Rig() = default;

    virtual Coordinator& join() = 0;
    virtual void stop(Coordinator& member) = 0;
    /// Changes a key of the cluster behind the members' backs.
    virtual void put(const std::string& key, const std::string& value) = 0;
    virtual void erase_all() = 0;

    void pass(std::chrono::milliseconds time) {
        for (auto steps = time / step_time; steps > 0; --steps) {
            step();
        }
    }

    Result<View> try_read(Coordinator& member) {
        return await([&](const Coordinator::Done& done) { member.read(done); });
    }
    Result<View> try_swap(Coordinator& member, const cluster::Swap& swap) {
        return await([&](const Coordinator::Done& done) { member.swap(swap, done); });
    }

    // These repeat a call that has failed, as a member does, since a busy machine can delay it.

    View read(Coordinator& member) {
        return insist([&] { return try_read(member); });
    }
    View swap(Coordinator& member, const cluster::Swap& swap) {
        return insist([&] { return try_swap(member, swap); });
    }
    ErrorCode refusal(Coordinator& member) {
        auto view = try_read(member);
        for (int tries = 0; tries < 20 && !view && view.error().code == ErrorCode::no_connection;
             ++tries) {
            view = try_read(member);
        }
        return view ? ErrorCode::unknown : view.error().code;
    }

    bool comes_to_show(Coordinator& member, const std::function<bool(const View&)>& wanted) {
        for (int tries = 0; tries < 400; ++tries) {
            if (wanted(read(member))) {
                return true;
            }
            pass(5 * step_time);
        }
        return false;
    }

    Result<View> await(const std::function<void(const Coordinator::Done&)>& ask) {
        std::optional<Result<View>> answer;
        ask([&](const Result<View>& view) { answer = view; });
        for (int steps = 0; !answer; ++steps) {
            REQUIRE(steps < 10'000);
            step();
        }
        return *answer;
    }

private:
    virtual void step() = 0;

    View insist(const std::function<Result<View>()>& ask) {
        auto view = ask();
        for (int tries = 0; !view && tries < 20; ++tries) {
            pass(10 * step_time);
            view = ask();
        }
        return view.value();
    }
};

class FakeRig : public Rig {
public:
    FakeCoordinator& join() override {
        return *members_.emplace_back(std::make_unique<FakeCoordinator>(etcd));
    }
    void stop(Coordinator& member) override {
        std::erase_if(members_, [&](const auto& each) { return each.get() == &member; });
    }
    void put(const std::string& key, const std::string& value) override { etcd.put(key, value); }
    void erase_all() override { etcd.erase("/"); }

    FakeEtcd etcd{[this] { return now_; }};

private:
    void step() override {
        now_ += step_time;
        etcd.run();
        for (const auto& member : members_) {
            member->run();
            member->deliver();
        }
    }

    cluster::Etcd::Time now_;
    std::vector<std::unique_ptr<FakeCoordinator>> members_;
};

class RealRig : public Rig {
public:
    explicit RealRig(const std::vector<std::string>& flags = {}) : etcd(flags) {
        settings.urls = {etcd.url()};
    }

    Coordinator& join() override { return join_as(settings); }
    Coordinator& join_as(const cluster::EtcdSettings& own, const std::string& name = "test") {
        const auto post = [this](std::function<void()> work) {
            const std::scoped_lock lock(mutex_);
            posted_.push_back(std::move(work));
        };
        return *members_.emplace_back(connect_to_etcd(own, name, post).value());
    }
    void stop(Coordinator& member) override {
        std::erase_if(members_, [&](const auto& each) { return each.get() == &member; });
    }
    void put(const std::string& key, const std::string& value) override {
        etcd.ctl({"put", key, value});
    }
    void erase_all() override { etcd.ctl({"del", "--prefix", "/"}); }

    RealEtcd etcd;
    cluster::EtcdSettings settings;

private:
    void step() override {
        std::this_thread::sleep_for(step_time);
        std::unique_lock lock(mutex_);
        const auto due = std::exchange(posted_, {});
        lock.unlock();
        for (const auto& work : due) {
            work();
        }
    }

    std::mutex mutex_;
    std::vector<std::function<void()>> posted_;
    std::vector<std::unique_ptr<Coordinator>> members_;
};

}  // namespace ecsd::test
