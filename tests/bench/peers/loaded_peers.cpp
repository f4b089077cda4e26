#include "bench/peers/loaded_peers.hpp"

#include <utility>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/peers/redis_peer.hpp"
#include "bench/peers/wire_peer.hpp"

namespace bench {

LoadedPeers::LoadedPeers(const Cores& cores, std::size_t entities, Durability durability,
                         std::vector<Program> redises)
    : cores_(cores), entities_(entities), durability_(durability), unstarted_(std::move(redises)) {
    stores_.emplace_back(std::make_unique<EcsdPeer>(cores, entities, durability))->load();
}

std::vector<Peer*> LoadedPeers::with_wire() {
    if (!wire_) {
        wire_ = start_wire(cores_, entities_, durability_);
        wire_->load();
    }
    return {stores_.front().get(), wire_.get()};
}

std::vector<Store*> LoadedPeers::stores() {
    for (const auto& program : std::exchange(unstarted_, {})) {
        stores_.emplace_back(start_redis(program, cores_, entities_, durability_))->load();
    }
    std::vector<Store*> started;
    started.reserve(stores_.size());
    for (const auto& store : stores_) {
        started.push_back(store.get());
    }
    return started;
}

std::vector<Peer*> LoadedPeers::all() {
    auto peers = with_wire();
    const auto started = stores();
    peers.insert(peers.end(), started.begin() + 1, started.end());
    return peers;
}

}  // namespace bench
