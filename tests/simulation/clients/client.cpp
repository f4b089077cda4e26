#include "simulation/clients/client.hpp"

#include <algorithm>
#include <utility>

#include "simulation/tokens.hpp"
#include "simulation/workload.hpp"
#include "support/watch_model/leaks.hpp"
#include "support/watch_model/random_watch.hpp"

namespace ecsd::test::simulation {

Client::Client(Trace& trace, Timeline& timeline, std::uint64_t number)
    : trace_(trace),
      random_(trace.random),
      timeline_(timeline),
      id_(1000 * number),
      token_(secret_of(players_rights().at(number % players_rights().size()).token)),
      most_pending_(1 + random_.below(6U)),
      mirrors_(trace, timeline) {}

void Client::act(Server& server, bool is_busy) {
    if (!socket_) {
        if (random_.one_in(3)) {
            dial(server, Stage::first_greeting);
        }
        return;
    }
    if (is_busy && stalled_acts_ > 0) {
        --stalled_acts_;
    } else if (is_busy && random_.one_in(80)) {
        stalled_acts_ = random_.below(50);
        trace_.count("stall");
    } else {
        read(server);
    }
    if (!socket_ || stage_ != Stage::serving) {
        return;
    }
    if (paused_acts_ == 1) {
        socket_->to_server.write(std::exchange(held_back_, {}));
    }
    if (paused_acts_ > 0) {
        --paused_acts_;
    }
    if (random_.one_in(3)) {
        write(mirrors_.acknowledge());
    }
    if (is_busy && pending_.size() < most_pending_ && random_.one_in(2)) {
        ask_anything();
    }
}

void Client::offer(Errand errand) {
    if (socket_ && stage_ == Stage::serving && pending_.size() < most_pending_) {
        ask(std::move(errand));
    }
}

void Client::drop() {
    if (socket_) {
        trace_.count("drop within a message", inbox_->is_within_message());
        trace_.count("drop with requests on their way", socket_->to_server.size() > 0);
        socket_->to_server.cut(random_);
        hang_up();
    }
}

void Client::lose_server(Server& server) {
    if (socket_ && stage_ == Stage::serving && !random_.one_in(4)) {
        while (socket_ && socket_->to_client.size() > 0) {
            read(server);
        }
    }
    socket_.reset();
}

bool Client::is_settled() {
    return socket_ && stage_ == Stage::serving && pending_.empty() && mirrors_.are_current();
}

void Client::dial(Server& server, Stage stage) {
    socket_ = server.accept();
    if (!socket_) {
        return;
    }
    inbox_ = std::make_unique<Inbox>();
    stage_ = stage;
    shown_at_dial_ = timeline_.shown();
    last_log_line_ = 0;
    stalled_acts_ = paused_acts_ = 0;
    held_back_.clear();
    offered_ = stage == Stage::first_greeting ? position_ : pending_.front().sent_at;
    socket_->to_server.write(watching::encode_hello({1, id_}, offered_, token_.c_str()).bytes());
}

// The server may learn of it soon, or only when it fails to write.
void Client::hang_up() {
    socket_->is_abandoned = true;
    socket_->to_server.is_ended = random_.one_in(2);
    socket_.reset();
}

void Client::send_again() {
    // Watches and backups belong to a connection.
    std::erase_if(pending_, [&](const Pending& request) {
        const Errand& errand = *request.errand;
        if (const auto* unwatch = errand.as<watching::Unwatch>()) {
            mirrors_.stop(unwatch->id);
            return true;
        }
        return errand.as<watching::Watch>() != nullptr ||
               errand.as<watching::Rewatch>() != nullptr ||
               errand.as<watching::ReadBackup>() != nullptr;
    });
    backup_ = {};
    for (Pending& request : pending_) {
        request.is_retry = true;
        send(request);
    }
    for (auto& watch : mirrors_.resume()) {
        ask({.other = std::move(watch)});
    }
}

void Client::ask_anything() {
    const auto is_unwatch = [](const Pending& request) {
        return request.errand->as<watching::Unwatch>() != nullptr;
    };
    const auto watches = mirrors_.ids();
    const bool keeps_all = std::ranges::none_of(pending_, is_unwatch);
    if (keeps_all && watches.size() > 2) {
        ask({.other = watching::Unwatch{random_.pick(watches)}});
        return;
    }
    const model::World& world = timeline_.at(timeline_.shown());
    if (const auto* watch =
            keeps_all && random_.one_in(16) ? mirrors_.pick_for_rewatch(random_) : nullptr) {
        mirrors_.expect_rewatch(watch->id);
        ask({.other = watching::random_rewatch({random_, world, 0}, *watch),
             .is_doomed = random_.one_in(6)});
        return;
    }
    auto errand = random_errand(random_, world, {id_, last_number_ + 1});
    // A second backup would replace the files that are being read.
    if (errand.as<watching::Backup>() != nullptr && !pending_.empty()) {
        return;
    }
    if (asks_for_long_reply(errand)) {
        stalled_acts_ = random_.below(40);
    }
    ask(std::move(errand));
}

void Client::ask(Errand errand) {
    trace_.count("pipelined request", !pending_.empty());
    pending_.push_back({++last_number_, std::make_shared<Errand>(std::move(errand)), *position_});
    timeline_.open({id_, last_number_}, pending_.back().errand);
    send(pending_.back());
}

void Client::send(Pending& request) {
    request.least_sequence = timeline_.shown();
    const auto frames = encode(*request.errand, request.number, request.is_retry, random_);
    trace_.count("request of several frames", frames.size() > 1);
    write(std::span{frames}.first(1));
    if (frames.size() > 1 && paused_acts_ == 0 && random_.one_in(5)) {
        paused_acts_ = 1 + random_.below(30);
    }
    write(std::span{frames}.subspan(1));
}

void Client::write(std::span<const Frame> frames) {
    for (const Frame& frame : frames) {
        const auto bytes = frame.bytes();
        if (paused_acts_ > 0) {
            held_back_.insert(held_back_.end(), bytes.begin(), bytes.end());
        } else {
            socket_->to_server.write(bytes);
        }
    }
}

}  // namespace ecsd::test::simulation
