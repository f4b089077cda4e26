#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <ecsd/result.hpp>

#include "net/service.hpp"
#include "net/sockets/leader.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::net {

/// Keeps a replica connected to the leader that it names, for as long as it lives.
class LeaderDialler {
public:
    /// The pause before another attempt doubles from the first of these to the second, or to the
    /// third if the replica may be looking for a new leader.
    static constexpr std::chrono::milliseconds least_pause{50};
    static constexpr std::chrono::milliseconds longest_pause{2000};
    static constexpr std::chrono::milliseconds longest_search_pause{200};

    /// `after_turn` is called after everything that the link does.
    LeaderDialler(asio::io_context& io, Service& service, replication::Replica& replica,
                  Credentials credentials, const std::function<void()>& after_turn);
    LeaderDialler(const LeaderDialler&) = delete;
    LeaderDialler& operator=(const LeaderDialler&) = delete;
    ~LeaderDialler();

    /// To be called about once a second.
    void upkeep();

private:
    class Call;

    /// Makes `leader_` the one that the replica names.
    Result<void> look_up_leader();
    void dial();
    void dial_later(bool has_followed);

    asio::io_context& io_;
    Service& service_;
    replication::Replica& replica_;
    Credentials credentials_;
    Leader leader_;
    const std::function<void()>& after_turn_;
    asio::steady_timer timer_;
    std::chrono::milliseconds pause_ = least_pause;
    std::size_t attempts_ = 0;
    std::shared_ptr<Call> call_;
    /// A timer that has fired can no longer be cancelled.
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace ecsd::net
