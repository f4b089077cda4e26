#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "commands/store.hpp"
#include "simulation/errand.hpp"
#include "simulation/socket.hpp"
#include "simulation/trace.hpp"
#include "support/watch_model/chronicle.hpp"

namespace ecsd::test::simulation {

/// The model's world at every sequence number, and what clients have been promised of it. The
/// server tells it only which request commits next, when, and with which new handles.
class Timeline {
public:
    struct Commit {
        /// As the model gives it.
        model::Reply reply;
        std::uint64_t connection = 0;
        model::Handles spawned;
    };

    explicit Timeline(Trace& trace);

    // What clients do.
    /// The request may run from now until `close`.
    void open(Key key, std::shared_ptr<const Errand> errand) { open_[key] = std::move(errand); }
    void close(Key key) { open_.erase(key); }
    /// A client has been shown this moment.
    void show(std::uint64_t sequence);
    /// A client has been told that no crash can take this moment back.
    void promise(std::uint64_t sequence);

    // What the server does.
    void commit(const records::Origin& origin, Occasion occasion, std::span<const Entity> spawned);
    void expire(commands::WorldTime time);
    /// The journal has refused the request.
    void turn_down(Key key) { turned_down_.insert(key); }
    /// It has started, from this moment. All later ones are lost.
    void restart(WorldPosition position, bool is_relaxed);

    /// The journal never had room to record this epoch, and so knows none of its positions.
    void lose_epoch(std::uint64_t epoch) { lost_epochs_.insert(epoch); }
    /// All hashes of one moment are the same, live or replayed.
    void check_hash(std::uint64_t sequence, const std::string& hash);
    /// Compares all that a store holds with the model. No server may be using it.
    void check_store(commands::Store& store);

    std::uint64_t newest() const { return moments_.size() - 1; }
    std::uint64_t shown() const { return shown_; }
    std::uint64_t promised() const { return promised_; }
    const model::World& at(std::uint64_t sequence) const { return moments_.at(sequence).world; }
    /// For a request that must change nothing. Its time is that of the occasion.
    model::World& at(std::uint64_t sequence, Occasion occasion);

    bool includes(WorldPosition position) const;
    /// Null if the request has not changed the world, or a crash has taken that back.
    const Commit* commit_of(Key key) const;
    /// Whether a later request of the same client has changed the world.
    bool is_overtaken(Key key) const;
    bool was_turned_down(Key key) const { return turned_down_.contains(key); }

    watching::Chronicle chronicle;
    /// The marks that have a snapshot of their own, by label.
    std::map<std::string, std::uint64_t> kept_marks;
    /// The labels that a client has been told are dropped, and has not asked for again.
    std::set<std::string> dropped_marks;
    /// Only then may a command about history fail for the disk's sake.
    bool has_had_disk_faults = false;

private:
    struct Moment {
        model::World world;
        /// Empty until it is known.
        std::string hash;
    };

    Trace& trace_;
    std::deque<Moment> moments_;
    std::map<Key, std::shared_ptr<const Errand>> open_;
    std::map<Key, Commit> commits_;
    std::set<Key> turned_down_;
    /// Those of this history, and those that a client may have seen in a lost one.
    std::set<Entity> issued_;
    /// The last moment of each epoch that is still in this history.
    std::map<std::uint64_t, std::uint64_t> epoch_ends_;
    std::set<std::uint64_t> lost_epochs_;
    std::uint64_t shown_ = 0;
    std::uint64_t promised_ = 0;
    bool is_relaxed_ = false;
};

}  // namespace ecsd::test::simulation
