#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/ecsd_drivers/ground_world.hpp"

namespace bench {

/// How many of a world's entities are watched: 10,000 of 1,000,000.
inline std::size_t one_in_a_hundred(std::size_t entities) {
    return (entities + 99) / 100;
}

/// Watches of Position, dealt out in turn to connections of their own.
class Audience {
public:
    /// It opens more connections if these could not hold that many watches.
    Audience(GroundWorld& world, std::size_t watches, std::size_t connections);
    Audience(const Audience&) = delete;
    Audience& operator=(const Audience&) = delete;
    /// Returns once the server has ended the watches, which it would otherwise keep for a resume.
    ~Audience();

    /// `watched` is a filter or a list of entities.
    template <class Watched>
    void add(const Watched& watched) {
        auto& client = clients_[viewers_.size() % clients_.size()];
        Viewer& viewer = viewers_.emplace_back();
        const auto keep = [&viewer](const auto& update) { viewer.unread.push_back(update); };
        viewer.watch = client.watch<Position>(watched, {.updated = keep}).value();
        await(viewers_.size() - 1);
    }

    std::size_t size() const { return viewers_.size(); }

    /// Waits until a watch has an update that shows the last write. That write must concern it.
    void await(std::size_t watch);
    void await_all();
    /// Whether no update has come that was not awaited.
    bool is_quiet();

    /// The entities that a watch has, in order. Throws unless their places are the model's.
    std::vector<std::uint32_t> checked_members(std::size_t watch);

private:
    struct Viewer {
        /// They are applied later, so that the server does not wait for that.
        std::vector<ecsd::WatchUpdate<Position>> unread;
        std::map<std::uint32_t, Position> places;
        ecsd::Watch watch;
    };

    void apply(const ecsd::WatchUpdate<Position>& update, Viewer& viewer) const;

    GroundWorld& world_;
    std::vector<ecsd::Client> clients_;
    std::deque<Viewer> viewers_;
};

}  // namespace bench
