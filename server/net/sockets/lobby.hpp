#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "net/peer.hpp"

namespace ecsd::net {

/// The connections that have not been admitted, which anyone can open.
///
/// A newcomer always gets a place. When there is none, it takes that of the oldest connection of
/// the host with the most, so a crowd pushes out its own members first.
class Lobby {
public:
    /// `capacity` is at least one.
    explicit Lobby(std::size_t capacity) : capacity_(capacity) {}

    /// If the connection loses its place, it leaves, and then `turn_out` is called.
    void enter(const Peer& peer, std::function<void()> turn_out);
    /// It need not be here.
    void leave(const Peer& peer) noexcept { remove(peer.host, peer.connection); }

private:
    /// By connection number, so the oldest is first.
    using Party = std::map<std::uint64_t, std::function<void()>>;

    void make_room();
    void remove(const std::string& host, std::uint64_t connection) noexcept;

    std::size_t capacity_;
    std::size_t size_ = 0;
    /// By host. None is empty.
    std::map<std::string, Party> parties_;
};

}  // namespace ecsd::net
