#include "server/commands/test_store.hpp"

#include <utility>

namespace ecsd::model {

commands::Outcome TestStore::execute(std::span<const Frame> frames, std::uint64_t reply_room) {
    return store_.execute({.frames = frames,
                           .client_name = client_name,
                           .reply_room = reply_room,
                           .surroundings = surroundings},
                          host_);
}

Reply TestStore::run(const Request& request) {
    return decode(execute(encode(request, 1)).reply);
}

Answer TestStore::answer(const Command& command) {
    auto reply = run({command});
    if (reply.error) {
        FAIL(reply.error->message);
    }
    return std::move(reply.answers.at(0));
}

Error TestStore::refusal(const Request& request) {
    const auto reply = run(request);
    REQUIRE(reply.error);
    return *reply.error;
}

void TestStore::pass_tick(Player& player) {
    player.set_time(history.time += tick);
}

std::string TestStore::fingerprint() {
    world().validate();
    Request reads{Describe{}, Hash{},
                  Query{.selection = Selection{.others = true, .names = true, .ttls = true}}};
    // A query for a sparse component may follow that component's own order.
    for (const auto* component : world().catalog().all()) {
        if (component->sparse) {
            const Ref ref{static_cast<std::uint32_t>(component->id), component->revision};
            reads.emplace_back(Query{.selection = Selection{{ref}}});
        }
    }
    auto bytes = joined(execute(encode(reads, 1)).reply);
    for (const auto slot : world().names().slots()) {
        bytes += world().names().of(slot);
    }
    Handles next(8);
    world().entities().peek(next);
    for (const Entity entity : next) {
        bytes += to_string(entity);
    }
    return bytes;
}

void require_predicted(Player& player, std::span<const Frame> reply) {
    const auto problem = player.check(reply);
    INFO(problem);
    REQUIRE(problem.empty());
}

std::string joined(std::span<const Frame> frames) {
    std::string bytes;
    for (const Frame& frame : frames) {
        bytes.append(reinterpret_cast<const char*>(frame.bytes().data()), frame.size());
    }
    return bytes;
}

}  // namespace ecsd::model
