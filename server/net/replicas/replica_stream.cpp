#include "net/replicas/replica_stream.hpp"

#include <utility>

#include "base/failure.hpp"
#include "commands/command_table.hpp"
#include "replication/leader/sender.hpp"
#include "replication/leader/source.hpp"
#include "replication/stream.hpp"
#include "wire/features.hpp"

namespace ecsd::net {

ReplicaStream::ReplicaStream(Service& service) : service_(service) {}

ReplicaStream::~ReplicaStream() = default;

Result<void> ReplicaStream::check(const Peer& peer) const {
    if (!commands::to_back_up.are_met_by(*peer.rights)) {
        return commands::to_back_up.refusal(*peer.rights, "following as a replica");
    }
    if (service_.source == nullptr) {
        return missing_feature(journal_feature);
    }
    return {};
}

Result<void> ReplicaStream::open(const std::function<void()>& wake, bool is_member) {
    auto opened = service_.source->open(wake, is_member);
    ECSD_TRY(opened);
    sender_ = std::move(*opened);
    return {};
}

void ReplicaStream::close() noexcept {
    sender_.reset();
}

Result<void> ReplicaStream::take(const wire::Replication& piece) {
    return sender_->take(piece);
}

Result<void> ReplicaStream::send(Outbox& outbox) {
    while (!outbox.is_full() || sender_->error() != nullptr) {
        const auto bytes = sender_->next();
        ECSD_TRY(bytes);
        if (bytes->empty()) {
            break;
        }
        outbox.push_committed(replication::stream_frame(*bytes, &service_.buffers));
    }
    return {};
}

}  // namespace ecsd::net
