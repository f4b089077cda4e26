#include <ecsd/reply.hpp>

#include "cpp/connection/connection.hpp"

namespace ecsd {

Sequence Reply::sequence() const {
    return decoder_->sequence();
}

bool Reply::has(const detail::Place& place) const {
    invariant(place.request == decoder_->id(), "a reply is asked only about its own request");
    return decoder_->has_result(place.command);
}

detail::Outcome Reply::outcome(const detail::Place& place) const {
    if (!has(place)) {
        throw ResultLost("the request was applied, but what it read was lost with a connection");
    }
    const auto outcomes = decoder_->outcomes();
    invariant(place.command < outcomes.size(), "a result is read only once it has arrived");
    return outcomes[place.command];
}

Result<Reply> Ticket::receive() {
    invariant(decoder_ != nullptr, "a ticket is not used after it has been moved from");
    connection_->read_until([this] { return decoder_->done(); });
    if (decoder_->error()) {
        return *decoder_->error();
    }
    return Reply(decoder_);
}

Result<Reply> Ticket::receive(const ChunkSink& sink) {
    invariant(decoder_ != nullptr, "a ticket is not used after it has been moved from");
    const Reply so_far(decoder_);
    for (bool done = false; !done;) {
        connection_->read_until([this] { return decoder_->done() || decoder_->held_bytes() != 0; });
        done = decoder_->done();
        for (const auto& [command, chunk] : decoder_->take_chunks()) {
            sink(so_far, command, chunk);
        }
    }
    return receive();
}

}  // namespace ecsd
