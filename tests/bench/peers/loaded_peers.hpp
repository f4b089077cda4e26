#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bench/harness/machine.hpp"
#include "bench/harness/programs.hpp"
#include "bench/peers/peer.hpp"

namespace bench {

/// Peers that hold the same world. Each is started and loaded when it is first asked for.
class LoadedPeers {
public:
    LoadedPeers(const Cores& cores, std::size_t entities, Durability durability,
                std::vector<Program> redises);

    Durability durability() const { return durability_; }

    // In each of these, ecsd comes first.
    std::vector<Peer*> with_wire();
    std::vector<Store*> stores();
    std::vector<Peer*> all();

private:
    Cores cores_;
    std::size_t entities_;
    Durability durability_;
    std::vector<Program> unstarted_;
    std::vector<std::unique_ptr<Store>> stores_;
    std::unique_ptr<Peer> wire_;
};

}  // namespace bench
