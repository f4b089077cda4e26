#pragma once

#include <functional>
#include <memory>

#include <ecsd/result.hpp>

#include "net/outbox.hpp"
#include "net/peer.hpp"
#include "net/service.hpp"

namespace ecsd::replication {
class Sender;
}  // namespace ecsd::replication

namespace ecsd::net {

/// The journal on its way to a client that is a replica, or a member that follows this one.
class ReplicaStream {
public:
    explicit ReplicaStream(Service& service);
    ReplicaStream(const ReplicaStream&) = delete;
    ReplicaStream& operator=(const ReplicaStream&) = delete;
    ~ReplicaStream();

    /// Whether the client may follow this server.
    Result<void> check(const Peer& peer) const;
    /// `wake` is called when there is more to send.
    Result<void> open(const std::function<void()>& wake, bool is_member);
    void close() noexcept;

    bool is_open() const noexcept { return sender_ != nullptr; }
    /// Null unless it is open.
    const replication::Sender* sender() const noexcept { return sender_.get(); }

    /// It must be open. After an error from either of these, the connection must end.
    Result<void> take(const wire::Replication& piece);
    /// Sends what there is while the outbox has room.
    Result<void> send(Outbox& outbox);

private:
    Service& service_;
    std::unique_ptr<replication::Sender> sender_;
};

}  // namespace ecsd::net
