#include <algorithm>
#include <list>
#include <utility>

#include "server/watch/watcher.hpp"
#include "support/model/model_player.hpp"
#include "support/model/random/choices.hpp"
#include "support/watch_model/chronicle.hpp"
#include "support/watch_model/random_watch.hpp"

namespace ecsd::test::seeded_test {

using namespace watching;

bool names_an_entity(const model::Expression& condition) {
    bool found = false;
    condition.for_each_part([&](const model::Expression& part) {
        for (const auto& given : part.constants) {
            found |= !given.name.empty();
        }
    });
    return found;
}

void add_components(const model::Expression& condition, model::Refs& refs) {
    condition.for_each_part([&](const model::Expression& part) {
        refs.insert(refs.end(), part.reads_component() ? 1 : 0, part.component);
    });
}

bool uses_names(const Watch& watch) {
    const auto* filter = std::get_if<model::Filter>(&watch.target);
    return std::holds_alternative<model::Names>(watch.target) ||
           std::ranges::any_of(watch.order.meaning, names_an_entity, &model::Term::value) ||
           (filter != nullptr && filter->meaning && names_an_entity(*filter->meaning));
}

/// One writer, and watchers that stall, come and go.
class Simulation {
public:
    /// It counts the parts of each event, and the resumes that needed no reset.
    Simulation(std::uint64_t seed, std::map<std::string, int>& tally)
        : random_(seed), player_(seed, 24), tally_(tally) {
        for (int i = 0; i < 3; ++i) {
            clients_.emplace_back(server_);
        }
    }

    void step() {
        pass_time();
        if (random_.one_in(100)) {
            restart();
        }
        for (Client& client : clients_) {
            act(client);
        }
        const auto request = random_.one_in(3) ? stir() : player_.next();
        const auto problem = player_.check(writer_.exchange(request));
        INFO(problem);
        REQUIRE(problem.empty());
        chronicle_.note(player_.world(), player_.request(), {});
        if (!random_.one_in(4)) {
            server_.run();
        }
    }

    /// Once nothing holds them back, all watches reach the present.
    void settle() {
        pass_time();
        for (Client& client : clients_) {
            if (!client.watcher.is_connected()) {
                reconnect(client);
            }
            for (int round = 0; round < 2; ++round) {
                server_.time += std::chrono::seconds{1};
                server_.run();
                while (read(client)) {
                }
            }
            for (const auto& [id, followed] : client.watches) {
                REQUIRE(client.watcher.mirrors.at(id).rows ==
                        chronicle_.matches(followed.subject, server_.sequence()));
            }
        }
    }

private:
    struct Followed {
        Subject subject;
        std::uint64_t since = 0;
        bool is_resumed = false;
        bool may_reset = true;
        /// The first update on a connection may be empty.
        bool awaits_first = true;
    };

    struct Client {
        explicit Client(Server& server) : watcher(server) {}

        Watcher watcher;
        std::map<std::uint32_t, Followed> watches;
        int stalled_steps = 0;
    };

    void pass_time() {
        server_.time += model::tick;
        player_.set_time(server_.history.time += model::tick);
        server_.store.expire();
        const auto expired = player_.expire();
        chronicle_.note(player_.world(), {}, expired);
        server_.service.watches.upkeep(server_.time);
    }

    /// Writes or removes a component that some watch turns on, which few random requests do.
    std::vector<Frame> stir() {
        const auto& watches = random_.pick(clients_).watches;
        if (watches.empty()) {
            return player_.next();
        }
        const Watch& watch = random_.pick(watches).second.subject.watch;
        model::Choices choose(random_, player_.world(), 0);
        auto refs = watch.selection.components;
        if (const auto* filter = std::get_if<model::Filter>(&watch.target)) {
            refs.insert(refs.end(), filter->all_of.begin(), filter->all_of.end());
            refs.insert(refs.end(), filter->none_of.begin(), filter->none_of.end());
            if (filter->meaning) {
                add_components(*filter->meaning, refs);
            }
        }
        const auto ref = refs.empty() ? choose.ref() : random_.pick(refs);
        const model::Handles gainers{choose.live_entity(), choose.live_entity()};
        const model::Handles losers{choose.live_entity(), choose.live_entity()};
        return player_.play({model::Set{gainers, {choose.column(ref, gainers.size(), false)}, true},
                             model::Remove{losers, {ref}, true}});
    }

    void restart() {
        writer_.disconnect();
        for (Client& client : clients_) {
            client.watcher.disconnect();
            for (auto& [id, followed] : client.watches) {
                followed.may_reset = true;
            }
        }
        server_.restart();
        writer_.connect();
    }

    void act(Client& client) {
        if (!client.watcher.is_connected()) {
            if (random_.one_in(4)) {
                reconnect(client);
            }
        } else if (random_.one_in(20)) {
            client.watcher.disconnect();
        } else if (client.stalled_steps > 0) {
            --client.stalled_steps;
        } else if (random_.one_in(10)) {
            client.stalled_steps = random_.below(15);
        } else {
            while (read(client)) {
            }
            if (!player_.world().components.empty() && random_.one_in(6)) {
                replace_watch(client, random_.below(4U));
            }
        }
    }

    void replace_watch(Client& client, std::uint32_t id) {
        auto watch = random_watch({random_, player_.world(), 0}, id);
        // Two watches of one subject may be resumed as each other.
        if (!clients_.front().watches.empty() && random_.one_in(4)) {
            watch = random_.pick(clients_.front().watches).second.subject.watch;
            watch.id = id;
        }
        const auto frame = encode_request({Unwatch{id}, watch});
        const auto reply = model::decode(client.watcher.exchange({&frame, 1}));
        while (client.watcher.has_update() && read(client)) {
        }
        if (!reply.error) {
            client.watcher.mirrors.erase(id);
            client.watches[id] = {{watch, player_.world().names}};
        }
    }

    void reconnect(Client& client) {
        client.watcher.connect();
        for (auto& [id, followed] : std::exchange(client.watches, {})) {
            const Watch& watch = followed.subject.watch;
            const auto error = client.watcher.request({client.watcher.resumed(watch)}).error;
            REQUIRE((!error || uses_names(watch)));
            if (uses_names(watch)) {
                followed.subject.names = player_.world().names;
                followed.may_reset = true;
            }
            followed.is_resumed = followed.awaits_first = true;
            if (!error) {
                client.watches[id] = followed;
            }
        }
    }

    bool read(Client& client) {
        const auto update = client.watcher.next_update();
        if (!update) {
            return false;
        }
        INFO("watch " << update->id << " at " << update->sequence << ": " << update->summary());
        Followed& followed = client.watches.at(update->id);
        REQUIRE(!update->error);
        REQUIRE((!update->reset || followed.may_reset));
        REQUIRE((followed.awaits_first || !update->parts.empty() || !update->descriptions.empty() ||
                 update->ranking));
        auto& rows = client.watcher.mirrors.at(update->id).rows;
        chronicle_.check(followed.subject, followed.since, *update, followed.is_resumed,
                         server_.history.time.count());
        chronicle_.fix_deadlines(*update, rows);
        REQUIRE(rows == chronicle_.matches(followed.subject, update->sequence));
        REQUIRE(client.watcher.mirrors.at(update->id).ranking ==
                chronicle_.ranking(followed.subject, update->sequence));

        for (const Part& part : update->parts) {
            ++tally_[wire::EnumNameWatchEvent(part.event)];
        }
        tally_["resumed"] +=
            followed.is_resumed && !update->reset && !update->parts.empty() ? 1 : 0;
        followed.since = update->sequence;
        followed.is_resumed = followed.may_reset = followed.awaits_first = false;
        client.watcher.send(encode_taken(update->id, 1));
        return true;
    }

    Random random_;
    Server server_;
    Watcher writer_{server_};
    model::Player player_;
    std::map<std::string, int>& tally_;
    Chronicle chronicle_;
    std::list<Client> clients_;
};

TEST_CASE("at each update a mirror equals the query at that sequence number") {
    std::map<std::string, int> tally;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        CAPTURE(seed);
        Simulation simulation(seed, tally);
        for (int step = 1; step <= 200; ++step) {
            simulation.step();
            if (step % 50 == 0) {
                simulation.settle();
            }
        }
    }
    for (const auto* kind :
         {"Entered", "Changed", "Despawned", "Expired", "Unmatched", "resumed"}) {
        CAPTURE(kind);
        CHECK(tally[kind] >= 20);
    }
}

}  // namespace ecsd::test::seeded_test
