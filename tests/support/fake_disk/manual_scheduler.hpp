#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "journal/environment.hpp"
#include "support/random.hpp"

namespace ecsd::test {

/// Does nothing until a test steps it. Work and its `done` are separate steps, as they are when
/// the world's thread is busy. Forked work alone runs at once, since it must see that moment.
class ManualScheduler final : public journal::Scheduler {
public:
    /// While set, what is forked does its work and is then reported as killed.
    bool kills_children = false;

    void post(Lane lane, std::function<Result<void>()> work,
              std::function<void(const Result<void>&)> done) override {
        auto& queues = lanes_.at(static_cast<std::size_t>(lane));
        queues.work.emplace_back([&queues, work = std::move(work), done = std::move(done)] {
            queues.done.emplace_back([done, result = work()] { done(result); });
        });
    }

    void fork(const journal::Disk& /*disk*/, std::function<int()> work,
              std::function<void(std::optional<int>)> done) override {
        const int status = work();
        children_.emplace_back([done = std::move(done), status, is_killed = kills_children] {
            done(is_killed ? std::nullopt : std::optional{status});
        });
    }

    void drain() override {
        while (step(Lane::commits) || step(Lane::chores) || step(Lane::compression) ||
               step(Lane::replicas) || end_child()) {
        }
    }

    /// Calls a lane's next `done` or, if there is none, runs its next work. False if it is idle.
    bool step(Lane lane) {
        auto& queues = lanes_.at(static_cast<std::size_t>(lane));
        return run_first(queues.done) || run_first(queues.work);
    }

    /// Calls the oldest child's `done`. False if there is none.
    bool end_child() { return run_first(children_); }

    /// Takes a step, or none, in an order that real threads could.
    void step(Random& random) {
        const bool has_replicas = !lanes_.back().work.empty() || !lanes_.back().done.empty();
        auto& queues = lanes_.at(random.below(lanes_.size() - (has_replicas ? 0 : 1)));
        if (random.one_in(5)) {
            end_child();
        } else {
            run_first(random.one_in(2) ? queues.work : queues.done);
        }
    }

private:
    using Queue = std::deque<std::function<void()>>;

    struct Queues {
        Queue work;
        Queue done;
    };

    static bool run_first(Queue& queue) {
        if (queue.empty()) {
            return false;
        }
        const auto first = std::move(queue.front());
        queue.pop_front();
        first();
        return true;
    }

    std::array<Queues, 4> lanes_;
    Queue children_;
};

}  // namespace ecsd::test
