#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "server/restore/restoring_realm.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::seeded_test {

using Outcome = RestoredEntity::Outcome;

/// The model knows no handles. A thing keeps its serial number however often it comes back.
struct Thing {
    int holder = 0;
    int worth = 0;

    friend bool operator==(const Thing&, const Thing&) = default;
};
using Things = std::map<int, Thing>;

bool is_within(const Things& things, int thing, int root) {
    for (; things.contains(thing); thing = things.at(thing).holder) {
        if (thing == root) {
            return true;
        }
    }
    return false;
}

std::string thing_struct(bool is_wide) {
    return fmt::format("struct Thing {{ serial: int; worth: int; {} }}", is_wide ? "x: long;" : "");
}

class Market {
public:
    Market(std::uint64_t seed, std::map<std::string, int>& tally) : random_(seed), tally_(tally) {
        note_moment();
    }

    void step() {
        const int thing = now_.empty() ? 0 : random_.pick(now_).first;
        const int other = now_.empty() || random_.one_in(6) ? 0 : random_.pick(now_).first;
        const auto choice = now_.size() < 5 ? 0 : random_.below(20);
        if (choice < 3) {
            spawn(other);
        } else if (choice < 9 && !is_within(now_, other, thing)) {
            realm_->move(handles_[thing], handles_[other]);
            now_[thing].holder = other;
        } else if (choice < 11) {
            now_[thing].worth = random_.below(100);
            realm_->set(handles_[thing], "Thing", json_of(thing));
        } else if (choice < 13) {
            despawn(thing);
        } else if (choice == 13) {
            upset();
        } else {
            restore();
        }
        note_moment();
    }

private:
    struct Moment {
        std::uint64_t sequence;
        Things things;
        std::map<int, Entity> handles;
    };

    std::string json_of(int thing) const {
        return fmt::format(R"({{"serial":{},"worth":{}}})", thing, now_.at(thing).worth);
    }

    void spawn(int holder) {
        now_[++last_serial_] = {holder};
        realm_->make({realm_->column("Thing", json_of(last_serial_)),
                      realm_->to("Inside", {handles_[holder]})});
    }

    void despawn(int root) {
        realm_->kill(handles_[root]);
        const auto before = now_;
        for (const auto& [thing, state] : before) {
            if (is_within(before, thing, root)) {
                last_seen_[thing] = before;
                now_.erase(thing);
            }
        }
    }

    void upset() {
        if (random_.one_in(3)) {
            is_wide_ = !is_wide_;
            require_accepted(realm_->migrate({declared(thing_struct(is_wide_))}).error);
        } else if (random_.one_in(2)) {
            realm_->snapshot();
        } else {
            const auto last_restore = realm_->last_restore;
            realm_ = std::make_unique<RestoringRealm>(*realm_);
            realm_->last_restore = last_restore;
        }
    }

    void restore() {
        const Moment& then = random_.pick(moments_);
        if (then.things.empty()) {
            return;
        }
        const int root = random_.pick(then.things).first;
        const Wish wish{then.handles.at(root), then.sequence, random_.one_in(4)};

        std::map<Entity, Outcome> wanted;
        std::set<int> restored;
        for (const auto& [thing, state] : then.things) {
            if (!is_within(then.things, thing, root)) {
                continue;
            }
            const bool is_alive = now_.contains(thing);
            auto& outcome = wanted[then.handles.at(thing)];
            outcome = is_alive ? Outcome::elsewhere : Outcome::gone;
            if (wish.take_back || is_within(is_alive ? now_ : last_seen_[thing], thing, root)) {
                restored.insert(thing);
            }
        }
        auto next = now_;
        for (const int thing : restored) {
            Thing& state = next[thing] = then.things.at(thing);
            while (thing != root && !restored.contains(state.holder)) {
                state.holder = then.things.at(state.holder).holder;
            }
            if (thing == root && !now_.contains(state.holder)) {
                state.holder = 0;
            }
            wanted[then.handles.at(thing)] = !now_.contains(thing)     ? Outcome::revived
                                             : now_.at(thing) == state ? Outcome::unchanged
                                                                       : Outcome::reverted;
        }
        bool is_circle = false;
        for (const int thing : restored) {
            is_circle |= is_within(now_, next[root].holder, thing);
        }

        const auto report = realm_->try_restore(wish);
        REQUIRE(report.has_value() == !is_circle);
        if (is_circle) {
            ++tally_["circle"];
            return;
        }
        std::map<Entity, Outcome> reported;
        std::size_t acquired = 0;
        for (const auto& entity : report->entities) {
            ++tally_[std::string(to_string(entity.outcome))];
            if (entity.outcome == Outcome::acquired) {
                ++acquired;
            } else {
                reported[entity.past] = entity.outcome;
            }
        }
        REQUIRE((reported == wanted));
        now_ = next;
        for (const auto& [thing, state] : now_) {
            acquired -= is_within(now_, thing, root) && !restored.contains(thing) ? 1 : 0;
        }
        REQUIRE(acquired == 0);
    }

    /// Compares the world with the model.
    void note_moment() {
        const auto& world = realm_->store.world();
        const auto id = realm_->component("Thing").id;
        std::map<Entity, int> serials{{Entity{}, 0}};
        handles_.clear();
        for (const Entity entity : world.owners(id)) {
            const int serial = serials[entity] = load<int>(world.cell(entity.slot, id));
            INFO("no thing exists twice");
            REQUIRE(handles_.emplace(serial, entity).second);
        }
        Things found;
        for (const auto& [serial, entity] : handles_) {
            const auto* inside = world.cell(entity.slot, realm_->component("Inside").id);
            found[serial] = {serials.at(load<Entity>(inside)),
                             load<int>(world.cell(entity.slot, id) + sizeof(int))};
        }
        REQUIRE((found == now_));
        REQUIRE(realm_->population() == now_.size());
        moments_.push_back({realm_->sequence(), now_, handles_});
    }

    Random random_;
    std::map<std::string, int>& tally_;
    std::unique_ptr<RestoringRealm> realm_ =
        std::make_unique<RestoringRealm>(relation("Inside", "despawn") + thing_struct(false));
    Things now_;
    std::map<int, Entity> handles_;
    std::vector<Moment> moments_;
    /// For each that is dead: all things just before it went.
    std::map<int, Things> last_seen_;
    int last_serial_ = 0;
    bool is_wide_ = false;
};

TEST_CASE("restores among trades, migrations and kills duplicate nothing and match the past") {
    std::map<std::string, int> tally;
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        Market market(seed, tally);
        for (int step = 0; step < 100; ++step) {
            CAPTURE(seed, step);
            market.step();
        }
    }
    for (const char* event :
         {"unchanged", "reverted", "revived", "elsewhere", "gone", "acquired", "circle"}) {
        CAPTURE(event);
        CHECK(tally[event] > 0);
    }
}

}  // namespace ecsd::test::seeded_test
