#include "support/fake_etcd/fake_coordinator.hpp"

#include <algorithm>

#include <ecsd/result.hpp>

namespace ecsd::test {

struct FakeCoordinator::Pending {
    Time deadline;
    std::function<void()> time_out;
    /// When the first reply arrives, if one is on its way.
    Time arrival = Time::max();
    std::function<void()> answer;
};

FakeCoordinator::FakeCoordinator(FakeEtcd& etcd)
    : etcd_(etcd), keeper_(*this, FakeEtcd::cluster_name, [&etcd] { return etcd.now(); }) {}

FakeCoordinator::~FakeCoordinator() {
    // Whatever it refers to may have gone.
    fate = {};
    keeper_.leave();
}

template <class Answer, class Request>
void FakeCoordinator::call(EtcdCall kind, Request request, Time deadline, Etcd::Done<Answer> done) {
    const auto pending = pending_.emplace_back(std::make_shared<Pending>());
    pending->deadline = deadline;
    pending->time_out = [done] { done(Error{ErrorCode::no_connection, "etcd: no answer"}); };
    const auto chosen = fate ? fate(kind) : EtcdFate{};
    const auto send = [&](EtcdFate::Delay delay) {
        const auto arrival = etcd_.now() + delay;
        etcd_.send(arrival, [request, done, loses_reply = chosen.loses_reply,
                             back = arrival + chosen.reply_delay, caller = std::weak_ptr(pending)] {
            const Result<Answer> answer = request();
            const auto waiting = caller.lock();
            if (waiting && !loses_reply && back < waiting->arrival) {
                waiting->arrival = back;
                waiting->answer = [done, answer] { done(answer); };
            }
        });
    };
    if (!is_cut_off && !chosen.loses_request) {
        send(chosen.request_delay);
    }
    if (!is_cut_off && chosen.repeat_delay) {
        send(*chosen.repeat_delay);
    }
}

void FakeCoordinator::transact(const Transaction& transaction, Time deadline,
                               Etcd::Done<Entries> done) {
    auto kind = EtcdCall::read;
    if (!transaction.puts.empty()) {
        kind =
            transaction.puts.front().key.ends_with("record") ? EtcdCall::swap : EtcdCall::presence;
    }
    call(
        kind, [&etcd = etcd_, transaction] { return etcd.transact(transaction); }, deadline,
        std::move(done));
}

void FakeCoordinator::grant(std::chrono::seconds lifetime, Time deadline, Etcd::Done<Lease> done) {
    call(
        EtcdCall::grant, [&etcd = etcd_, lifetime] { return etcd.grant(lifetime); }, deadline,
        std::move(done));
}

void FakeCoordinator::renew(Lease lease, Time deadline, Etcd::Done<void> done) {
    call(
        EtcdCall::renewal, [&etcd = etcd_, lease] { return etcd.renew(lease); }, deadline,
        std::move(done));
}

void FakeCoordinator::revoke(Lease lease, Time deadline, Etcd::Done<void> done) {
    call(
        EtcdCall::revocation, [&etcd = etcd_, lease] { return etcd.revoke(lease); }, deadline,
        std::move(done));
}

void FakeCoordinator::run() {
    keeper_.upkeep();
    do {
        etcd_.run();
    } while (take_reply());
}

bool FakeCoordinator::take_reply() {
    const auto due = [](const auto& call) { return std::min(call->arrival, call->deadline); };
    const auto first = std::ranges::min_element(pending_, {}, due);
    if (first == pending_.end() || due(*first) > etcd_.now()) {
        return false;
    }
    const bool is_in_time = (*first)->arrival < (*first)->deadline;
    if (is_in_time && is_cut_off) {
        (*first)->arrival = Time::max();
        return true;
    }
    const auto pending = std::move(*first);
    pending_.erase(first);
    is_in_time ? pending->answer() : pending->time_out();
    return true;
}

bool FakeCoordinator::deliver() {
    if (answers_.empty()) {
        return false;
    }
    const auto answer = std::move(answers_.front());
    answers_.pop_front();
    answer();
    return true;
}

FakeCoordinator::Done FakeCoordinator::held(Done done) {
    return [this, done = std::move(done)](const Result<cluster::View>& view) {
        answers_.emplace_back([done, view] { done(view); });
    };
}

}  // namespace ecsd::test
