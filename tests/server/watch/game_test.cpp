#include <iterator>
#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/watch/game_moves.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::game_test {

using namespace std::chrono_literals;
using namespace watching;

using Tally = std::map<std::string, std::uint64_t>;

constexpr std::uint64_t seed_count = if_optimised(12, 1);

/// `Get` has no order, so a list is read by a filter.
Watch as_filter(Watch watch) {
    if (const auto* listed = std::get_if<model::Handles>(&watch.target)) {
        watch.target = where("@entity in $listed", {{"listed", *listed}});
    }
    return watch;
}

/// A game, and clients with many watches that stall, come and go.
class Audience {
public:
    Audience(std::uint64_t seed, Tally& tally) : random_(seed), tally_(tally) {
        for (int i = 0; i < 4; ++i) {
            Client& client = clients_.emplace_back(game_);
            for (std::uint32_t id = 0; id < watches_each; ++id) {
                start(client, id);
            }
        }
    }

    void step() {
        game_.time += 1ms;
        game_.service.watches.upkeep(game_.time);
        for (Client& client : clients_) {
            act(client);
        }
        for (Client& client : clients_) {
            remember_for_unread_updates(client);
        }
        tally_["request in a round"] += is_in_round_ ? 1 : 0;
        moves_.play();
        if (random_.one_in(3)) {
            run_part_of_a_round();
        } else {
            check_a_whole_round();
        }
    }

    std::uint64_t shared_updates() const { return game_.service.watches.counters().shared_updates; }

private:
    static constexpr std::uint32_t watches_each = 10;

    struct Followed {
        Watch watch;
        /// Its query's answers, by their sequence numbers.
        std::map<std::uint64_t, model::Answer> answers{};
        /// How it came to be owed an update that may be empty, if it is.
        std::string owed_since = "start";
    };

    struct Client {
        explicit Client(Server& server) : watcher(server) {}

        Watcher watcher;
        std::map<std::uint32_t, Followed> watches;
        int stalled_steps = 0;
    };

    const model::Answer& answer_at(Followed& followed, std::uint64_t sequence) {
        if (sequence == game_.sequence() && !followed.answers.contains(sequence)) {
            followed.answers[sequence] = game_.writer.run({query_for(as_filter(followed.watch))});
        }
        return followed.answers.at(sequence);
    }

    void remember_for_unread_updates(Client& client) {
        if (client.watcher.is_connected() && client.watcher.session().outbox().has_ready()) {
            for (auto& [id, followed] : client.watches) {
                answer_at(followed, game_.sequence());
            }
        }
    }

    void check_mirror(Client& client, std::uint32_t id, std::uint64_t sequence) {
        Followed& followed = client.watches.at(id);
        const auto* filter = std::get_if<model::Filter>(&followed.watch.target);
        INFO("watch " << id << " at " << sequence << ": "
                      << (filter != nullptr ? filter->condition : "a list") << "; "
                      << followed.watch.order.text);
        const StrictMirror& mirror = client.watcher.mirrors.at(id);
        const model::Answer& answer = answer_at(followed, sequence);
        REQUIRE((mirror.rows == by_entity(answer.rows) &&
                 (followed.watch.order.text.empty() ? !mirror.ranking
                                                    : mirror.ranking == answer.entities())));
    }

    void run_part_of_a_round() {
        if (!std::exchange(is_in_round_, true)) {
            game_.service.watches.begin_round(game_.time);
        }
        while (is_in_round_ && !random_.one_in(4)) {
            is_in_round_ = net::go_on_with_round(game_.service, {});
        }
    }

    /// A watch that a change should have woken, and did not, is now behind its query.
    void check_a_whole_round() {
        while (is_in_round_) {
            is_in_round_ = net::go_on_with_round(game_.service, {});
        }
        std::vector<Client*> readers;
        for (Client& client : clients_) {
            if (client.watcher.is_connected() && client.stalled_steps == 0) {
                read_all(*readers.emplace_back(&client));
            }
        }
        game_.time += 5ms;
        game_.run();
        for (Client* client : readers) {
            read_all(*client);
            for (const auto& [id, followed] : client->watches) {
                REQUIRE(followed.owed_since.empty());
                check_mirror(*client, id, game_.sequence());
            }
        }
    }

    void act(Client& client) {
        if (!client.watcher.is_connected()) {
            if (random_.one_in(3)) {
                reconnect(client);
            }
        } else if (random_.one_in(client.stalled_steps > 0 ? 10 : 40)) {
            client.watcher.disconnect();
        } else if (client.stalled_steps > 0) {
            --client.stalled_steps;
        } else if (random_.one_in(20)) {
            client.stalled_steps = random_.below(10);
        } else {
            read_all(client);
            const auto id = random_.below(watches_each);
            if (random_.one_in(5)) {
                start(client, id);
            } else if (random_.one_in(4)) {
                rewatch(client, id);
            } else if (Client& other = *std::next(clients_.begin(), random_.below(4));
                       !other.watcher.is_connected() && can_resume(other, id)) {
                take_over(client, other, id);
            }
        }
    }

    /// Updates that come before the reply are for the watch as it was.
    void ask(Client& client, const Request& request) {
        client.watcher.run(request);
        while (client.watcher.has_update()) {
            read(client, client.watcher.next_update().value());
        }
    }

    void start(Client& client, std::uint32_t id) {
        const auto& others = random_.pick(clients_).watches;
        Watch watch = !others.empty() && random_.one_in(3) ? random_.pick(others).second.watch
                                                           : moves_.watch(id);
        watch.id = id;
        watch.interval_us = random_.one_in(4) ? random_.below(5000U) : 0;
        watch.window = random_.one_in(3) ? 1 + random_.below(2U) : 0;
        ask(client, {Unwatch{id}, watch});
        client.watcher.mirrors.erase(id);
        client.watches[id] = {std::move(watch)};
    }

    void rewatch(Client& client, std::uint32_t id) {
        Watch watch = moves_.with_other_parameters(client.watches.at(id).watch);
        ask(client, {Rewatch{watch}});
        Followed& followed = client.watches.at(id);
        followed = {std::move(watch), {}, followed.owed_since == "start" ? "start" : "rewatch"};
    }

    static bool can_resume(const Client& client, std::uint32_t id) {
        const std::string& owed_since = client.watches.at(id).owed_since;
        return owed_since != "start" && owed_since != "rewatch";
    }

    Watch resumed(const Client& client, std::uint32_t id) const {
        Watch watch = client.watches.at(id).watch;
        watch.resume = {game_.service.epoch,
                        Sequence{client.watcher.mirrors.at(id).sequence.value()}};
        return watch;
    }

    void take_over(Client& client, const Client& absent, std::uint32_t id) {
        ask(client, {Unwatch{id}, resumed(absent, id)});
        client.watcher.mirrors[id] = absent.watcher.mirrors.at(id);
        client.watches[id] = {absent.watches.at(id).watch, {}, "resume by another"};
    }

    void reconnect(Client& client) {
        client.watcher.connect();
        Request request;
        for (auto& [id, followed] : client.watches) {
            const bool resumes = can_resume(client, id);
            request.emplace_back(resumes ? resumed(client, id) : followed.watch);
            followed.owed_since = resumes ? "resume" : "start";
        }
        ask(client, request);
    }

    void read_all(Client& client) {
        while (const auto update = client.watcher.next_update()) {
            read(client, *update);
        }
    }

    void read(Client& client, const Update& update) {
        INFO(update.summary());
        Followed& followed = client.watches.at(update.id);
        const auto owed_since = std::exchange(followed.owed_since, "");
        CAPTURE(owed_since);
        REQUIRE((!update.error && update.reset == (owed_since == "start")));
        REQUIRE((owed_since.empty()
                     ? !update.parts.empty() || !update.descriptions.empty() || update.ranking
                     : update.ranking || followed.watch.order.text.empty()));
        check_mirror(client, update.id, update.sequence);
        for (const Part& part : update.parts) {
            if (part.event == wire::WatchEvent::Despawned) {
                moves_.check_despawns(followed.watch, part);
            }
            ++tally_[part.causes.empty() ? wire::EnumNameWatchEvent(part.event) : "cascade"];
        }
        tally_[owed_since] += update.parts.empty() ? 0 : 1;
        tally_["ranking"] += update.ranking && owed_since.empty() ? 1 : 0;
        tally_["read late"] += update.sequence < game_.sequence() ? 1 : 0;
        client.watcher.send(encode_taken(update.id, 1));
    }

    Random random_;
    Tally& tally_;
    Game game_;
    GameMoves moves_{random_, game_};
    std::list<Client> clients_;
    bool is_in_round_ = false;
};

TEST_CASE("in a game each mirror equals its query at every update and after every whole round") {
    Tally tally;
    for (std::uint64_t seed = 1; seed <= seed_count; ++seed) {
        CAPTURE(seed);
        Audience audience(seed, tally);
        for (int step = 0; step < 200; ++step) {
            audience.step();
        }
        tally["shared"] += audience.shared_updates();
    }
    for (const auto* kind :
         {"Entered", "Changed", "Despawned", "Unmatched", "cascade", "ranking", "rewatch", "resume",
          "resume by another", "shared", "read late", "request in a round"}) {
        CAPTURE(kind);
        CHECK(tally[kind] >= 2 * seed_count);
    }
}

}  // namespace ecsd::test::game_test
