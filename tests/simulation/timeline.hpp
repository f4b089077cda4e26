#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "commands/store.hpp"
#include "simulation/errand.hpp"
#include "simulation/sampled_values.hpp"
#include "simulation/socket.hpp"
#include "simulation/trace.hpp"
#include "support/watch_model/chronicle.hpp"

namespace ecsd::test::simulation {

/// The model's world at every sequence number, and what clients have been promised of it. The
/// server tells it only which request commits next, when, and with which new handles.
class Timeline {
    /// Where a leader's history was taken over, and the entities that it had there.
    struct Ending {
        std::uint64_t epoch;
        std::uint64_t sequence;
        decltype(model::World::entities) entities;
    };

public:
    struct Commit {
        /// As the model gives it.
        model::Reply reply;
        std::uint64_t connection = 0;
        model::Handles spawned;
    };

    enum class Samples : std::uint8_t { exact, older };

    /// While it lasts, the timeline has the sampled values that this epoch's leader had. Its
    /// answers may arrive long after another has taken over.
    class Hindsight {
    public:
        Hindsight(Timeline& timeline, std::uint64_t epoch);
        Hindsight(const Hindsight&) = delete;
        Hindsight& operator=(const Hindsight&) = delete;
        ~Hindsight();

    private:
        Timeline& timeline_;
        std::span<Ending> endings_;
    };

    explicit Timeline(Trace& trace);

    // What clients do.
    /// The request may run from now until `close`.
    void open(Key key, std::shared_ptr<const Errand> errand) { open_[key] = std::move(errand); }
    void close(Key key) { open_.erase(key); }
    /// A client has been shown this moment.
    void show(std::uint64_t sequence);
    /// A client has been told that no crash can take this moment back, or its sampled values.
    void promise(std::uint64_t sequence);
    /// The leader reaches too few members, so a sample that it takes now may be on its disk alone.
    void note_too_few_copies() { short_of_copies_.insert(newest()); }
    /// A client has a backup of this moment. That is a promise, unless the leader lacked copies.
    void back_up(std::uint64_t sequence);
    /// A replica has this moment, so no crash of its leader may take that back.
    void copy(std::uint64_t sequence);

    // What the server does.
    void commit(const records::Origin& origin, Occasion occasion, std::span<const Entity> spawned);
    void expire(commands::WorldTime time);
    /// The journal has refused the request.
    void turn_down(Key key) { turned_down_.insert(key); }
    /// It has started, from this moment. All later ones are lost, and some sampled values.
    void restart(WorldPosition position, bool is_relaxed, const commands::Store& store);
    /// The same for a new leader of a cluster. The old one may still be answering.
    void take_over(WorldPosition position, const commands::Store& store);

    void note_replay(bool lacks_samples) { trace_.count("replay without samples", lacks_samples); }
    /// The journal never had room to record this epoch, and so knows none of its positions.
    void lose_epoch(std::uint64_t epoch) { lost_epochs_.insert(epoch); }
    /// All hashes of one moment are the same, live or replayed.
    void check_hash(std::uint64_t sequence, const std::string& hash);
    /// Compares all that a store holds with the model. No server may be using it.
    void check_store(commands::Store& store, Samples samples = Samples::exact);
    /// The model's world at a store's moment, with that store's sampled values. Each must be one
    /// that its entity really had, at `oldest` or later, and not from before one that was
    /// journaled.
    model::World as_sampled(const commands::Store& store, std::uint64_t oldest = 0);

    /// Whether both are at the same moment, with the same sampled values.
    bool are_level(const commands::Store& one, const commands::Store& other) const;

    std::uint64_t newest() const { return moments_.size() - 1; }
    std::uint64_t shown() const { return shown_; }
    std::uint64_t promised() const { return promised_; }
    const model::World& at(std::uint64_t sequence) const { return moments_.at(sequence).world; }
    /// For a request that must change nothing. Its time is that of the occasion.
    model::World& at(std::uint64_t sequence, Occasion occasion);

    bool includes(WorldPosition position) const;
    bool has_been_taken_over(std::uint64_t epoch) const;
    /// Null if the request has not changed the world, or a crash has taken that back.
    const Commit* commit_of(Key key) const;
    /// Whether a later request of the same client has changed the world.
    bool is_overtaken(Key key, std::uint64_t by_sequence = UINT64_MAX) const;
    bool was_turned_down(Key key) const { return turned_down_.contains(key); }

    watching::Chronicle chronicle;
    /// The marks that have a snapshot of their own, by label.
    std::map<std::string, std::uint64_t> kept_marks;
    /// The labels that a client has been told are dropped, and has not asked for again.
    std::set<std::string> dropped_marks;
    /// Only then may a command about history fail for the disk's sake.
    bool has_had_disk_faults = false;
    /// Since the last start, the disk has been short of room, or has refused to make a file.
    bool has_been_full = false;

private:
    struct Moment {
        model::World world;
        /// Empty until it is known.
        std::string hash;
        commands::WorldTime time{};
        /// The sampled values that its request changed with `--journal-all`.
        std::set<Cell> journaled;
    };

    bool was_written(Cell cell, const model::Bytes& value, std::uint64_t oldest,
                     std::uint64_t newest) const;
    void exchange_entities(Ending& ending);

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
    std::uint64_t epoch_ = 0;
    std::vector<Ending> endings_;
    std::uint64_t shown_ = 0;
    std::uint64_t promised_ = 0;
    /// No crash may take a sampled value back to before this moment.
    std::uint64_t sampled_ = 0;
    std::set<std::uint64_t> short_of_copies_;
    bool is_relaxed_ = false;
};

}  // namespace ecsd::test::simulation
