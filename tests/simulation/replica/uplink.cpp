#include "simulation/replica/uplink.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "support/watch_model/leaks.hpp"

namespace ecsd::test::simulation {

void Uplink::open(replication::Replica& replica, Server& own, std::shared_ptr<Socket> socket) {
    if (socket) {
        own_ = &own;
        socket_ = std::move(socket);
        link_.emplace(replica, secret_of("main"), &own.buffers, [this] { is_woken_ = true; });
    }
}

void Uplink::move(Random& random) {
    if (link_ && link_->has_ended()) {
        hang_up();
    }
    if (!link_) {
        return;
    }
    if (const auto output = link_->output(); !output.empty()) {
        const auto piece = output.first(std::min(output.size(), Pipe::piece_bytes(random)));
        socket_->to_server.write(piece);
        link_->sent(piece.size());
    }
    Pipe& pipe = socket_->to_client;
    if (link_->wants_input() && pipe.has_news()) {
        if (pipe.size() > 0) {
            link_->received(pipe.read(link_->input_space(), random));
            is_woken_ = true;
        } else {
            link_->end({ErrorCode::no_connection, "the connection was lost"});
        }
    }
    if (std::exchange(is_woken_, false) && !link_->has_ended()) {
        link_->take_turn();
        own_->after_turn();
    }
}

void Uplink::run_timer(net::Instant now) {
    if (link_ && !link_->has_ended() && now >= next_upkeep_) {
        next_upkeep_ = now + std::chrono::seconds{1};
        link_->upkeep();
    }
}

void Uplink::sever(Random& random) {
    if (socket_) {
        socket_->to_client.cut(random);
        socket_->to_client.is_ended = true;
    }
}

void Uplink::hang_up() {
    link_.reset();
    if (const auto socket = std::exchange(socket_, nullptr)) {
        socket->is_abandoned = socket->to_server.is_ended = true;
    }
}

}  // namespace ecsd::test::simulation
