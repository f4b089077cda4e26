#include "server/watch/watcher.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace ecsd::test::watching {

Server::Server(const commands::Limits& limits) : ServiceFixture(limits) {
    store.attach({.clock = &history, .log = &history});
    service.epoch = history.epoch = 1;
}

void Server::run() {
    service.watches.begin_round(time);
    while (net::go_on_with_round(service, {})) {
    }
    for (const auto& [number, session] : service.sessions) {
        session->take_turn();
    }
}

void Server::restart() {
    REQUIRE(service.sessions.empty());
    std::destroy_at(&service.watches);
    std::construct_at(&service.watches, store);
    service.epoch = ++history.epoch;
}

Watcher::Watcher(Server& server, const char* token)
    : server_(server), id_{1, server.service.last_connection}, token_(token) {
    connect();
}

void Watcher::disconnect() {
    session_.reset();
    unsent_.clear();
    unfinished_.clear();
    replies_.clear();
    updates_.clear();
}

void Watcher::connect() {
    disconnect();
    session_.emplace(server_.service, "here:1", "here", [] {});
    send(encode_hello(id_, {}, token_));
}

void Watcher::send(std::span<const Frame> frames) {
    for (const Frame& frame : frames) {
        unsent_.insert(unsent_.end(), frame.bytes().begin(), frame.bytes().end());
    }
    feed();
}

void Watcher::feed() {
    while (session().has_work() || (session().wants_input() && !unsent_.empty())) {
        if (session().wants_input()) {
            const auto space = session().input_space();
            const auto count = std::ssize(space.first(std::min(space.size(), unsent_.size())));
            std::copy_n(unsent_.begin(), count, space.begin());
            unsent_.erase(unsent_.begin(), unsent_.begin() + count);
            session().received(static_cast<std::size_t>(count));
        }
        session().take_turn();
    }
}

bool Watcher::read_frame() {
    if (!session().outbox().has_ready()) {
        return false;
    }
    session().outbox().peek(1, [&](std::span<const std::byte> bytes) {
        Frame& frame = unfinished_.emplace_back(bytes.size(), std::pmr::new_delete_resource());
        std::ranges::copy(bytes, frame.bytes().begin());
    });
    session().sent(unfinished_.back().size());
    feed();

    const auto& message = *unfinished_.back().verify().value();
    if (const auto* reply = message.body_as_Reply()) {
        if (!reply->more()) {
            replies_.push_back(std::exchange(unfinished_, {}));
        }
    } else if (const auto* update = message.body_as_WatchUpdate()) {
        if (!update->more()) {
            updates_.push_back(decode_update(std::exchange(unfinished_, {})));
        }
    } else {
        REQUIRE(message.body_as_Welcome() != nullptr);
        unfinished_.clear();
    }
    return true;
}

std::vector<Frame> Watcher::exchange(std::span<const Frame> request) {
    send(request);
    while (replies_.empty()) {
        REQUIRE(read_frame());
    }
    auto reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
}

model::Reply Watcher::request(const Request& request) {
    const auto frame = encode_request(request);
    return model::decode(exchange({&frame, 1}));
}

model::Answer Watcher::run(const Request& request) {
    auto reply = this->request(request);
    if (reply.error) {
        FAIL(reply.error->message);
    }
    return std::move(reply.answers.at(0));
}

Error Watcher::refusal(const Request& request) {
    return this->request(request).error.value();
}

std::optional<Update> Watcher::next_update() {
    while (updates_.empty()) {
        if (!read_frame()) {
            return std::nullopt;
        }
    }
    auto update = std::move(updates_.front());
    updates_.pop_front();
    if (!update.error) {
        mirrors[update.id].apply(update);
        epochs_[update.id] = server_.service.epoch;
    }
    return update;
}

std::vector<Update> Watcher::catch_up() {
    std::vector<Update> updates;
    server_.run();
    while (auto update = next_update()) {
        updates.push_back(std::move(*update));
        server_.run();
    }
    return updates;
}

Update Watcher::update() {
    auto updates = catch_up();
    REQUIRE(updates.size() == 1);
    return std::move(updates.front());
}

Watch Watcher::resumed(Watch watch) const {
    if (const auto found = mirrors.find(watch.id); found != mirrors.end()) {
        watch.resume = {epochs_.at(watch.id), Sequence{found->second.sequence.value()}};
    }
    return watch;
}

Rows Watcher::query(const Watch& watch) {
    return by_entity(run({query_for(watch)}).rows);
}

std::vector<Component> scene_components() {
    return {model::value("Hp", {{"now", FieldType::int32}}), model::tag("Foe"),
            model::value("Heat", {{"degrees", FieldType::int32}}, true),
            model::text_component("Label"),
            model::collection("Orders", CollectionKind::queue, {.type = FieldType::int32})};
}

Scene::Scene(const commands::Limits& limits) : Server(limits) {
    write({model::Define{scene_components()}});
}

model::Handles Scene::spawn(std::uint32_t count, std::int32_t hit_points) {
    return writer.run({model::Spawn{count, {model::uniform(hp, model::bytes_of(hit_points))}}})
        .entities();
}

}  // namespace ecsd::test::watching
