#include "cluster/etcd/etcd_coordinator.hpp"

#include <chrono>
#include <csignal>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "cluster/etcd/gateway.hpp"
#include "cluster/etcd/lease_keeper.hpp"
#include "cluster/etcd/libcurl.hpp"

namespace ecsd::cluster {
namespace {

constexpr std::chrono::milliseconds longest_farewell{500};

/// Carries the world's calls to a `LeaseKeeper` on another thread, and its answers back.
class EtcdCoordinator : public Coordinator {
public:
    EtcdCoordinator(const Libcurl& curl, const EtcdSettings& settings, const std::string& name,
                    Post post)
        : post_(std::move(post)),
          gateway_(curl, settings),
          keeper_(gateway_, name, std::chrono::steady_clock::now),
          thread_([this](const std::stop_token& stop) { serve(stop); }) {}

    ~EtcdCoordinator() override {
        thread_.request_stop();
        gateway_.wake();
    }

    void read(Done done) override {
        order([this, answer = answerer(std::move(done))] { keeper_.read(answer); });
    }

    void swap(const Swap& swap, Done done) override {
        order([this, swap, answer = answerer(std::move(done))] { keeper_.swap(swap, answer); });
    }

    void resign() override {
        order([this] { keeper_.resign(); });
    }

    void announce(const Presence& presence) override {
        if (announced_ != presence) {
            order([this, presence] { keeper_.announce(presence); });
            announced_ = presence;
        }
    }

    void pulse(std::chrono::milliseconds patience) override {
        const std::scoped_lock lock(mutex_);
        pulse_ = patience;
    }

private:
    using Waiting = std::map<std::uint64_t, Done>;

    /// `done` itself never leaves the world's thread.
    Done answerer(Done done) {
        waiting_->emplace(++calls_, std::move(done));
        return [this, call = calls_, waiting = std::weak_ptr(waiting_)](const Result<View>& view) {
            post_([call, waiting, view] {
                if (const auto alive = waiting.lock()) {
                    alive->extract(call).mapped()(view);
                }
            });
        };
    }

    void order(std::function<void()> work) {
        {
            const std::scoped_lock lock(mutex_);
            orders_.push_back(std::move(work));
        }
        gateway_.wake();
    }

    void obey() {
        std::unique_lock lock(mutex_);
        const auto orders = std::exchange(orders_, {});
        const auto patience = std::exchange(pulse_, {});
        lock.unlock();
        if (patience) {
            keeper_.pulse(*patience);
        }
        for (const auto& work : orders) {
            work();
        }
    }

    void serve(const std::stop_token& stop) {
        using std::chrono::steady_clock;
        sigset_t broken_pipe;
        sigemptyset(&broken_pipe);
        sigaddset(&broken_pipe, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

        while (!stop.stop_requested()) {
            obey();
            keeper_.upkeep();
            gateway_.run_once(steady_clock::now() + LeaseKeeper::tick);
        }
        keeper_.leave();
        const auto deadline = steady_clock::now() + longest_farewell;
        while (keeper_.is_revoking() && steady_clock::now() < deadline) {
            gateway_.run_once(deadline);
        }
    }

    // The world's thread.
    std::shared_ptr<Waiting> waiting_ = std::make_shared<Waiting>();
    std::uint64_t calls_ = 0;
    std::optional<Presence> announced_;

    // Both.
    std::mutex mutex_;
    std::vector<std::function<void()>> orders_;
    std::optional<std::chrono::milliseconds> pulse_;

    // The other thread.
    Post post_;
    Gateway gateway_;
    LeaseKeeper keeper_;

    std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Coordinator>> connect_to_etcd(const EtcdSettings& settings,
                                                     const std::string& cluster_name, Post post) {
    const auto curl = Libcurl::load();
    ECSD_TRY(curl);
    return std::unique_ptr<Coordinator>(
        std::make_unique<EtcdCoordinator>(*curl, settings, cluster_name, std::move(post)));
}

}  // namespace ecsd::cluster
