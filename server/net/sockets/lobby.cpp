#include "net/sockets/lobby.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::net {

void Lobby::enter(const Peer& peer, std::function<void()> turn_out) {
    if (size_ >= capacity_) {
        make_room();
    }
    // Made apart, so that running out of memory leaves no empty party.
    Party newcomer;
    newcomer.emplace(peer.connection, std::move(turn_out));
    parties_[peer.host].merge(newcomer);
    ++size_;
}

void Lobby::make_room() {
    auto& [host, party] = *std::ranges::max_element(parties_, {}, [](const auto& entry) {
        return std::pair{entry.second.size(), ~entry.second.begin()->first};
    });
    const auto turn_out = std::move(party.begin()->second);
    remove(host, party.begin()->first);
    turn_out();
}

void Lobby::remove(const std::string& host, std::uint64_t connection) noexcept {
    if (const auto found = parties_.find(host); found != parties_.end()) {
        size_ -= found->second.erase(connection);
        if (found->second.empty()) {
            parties_.erase(found);
        }
    }
}

}  // namespace ecsd::net
