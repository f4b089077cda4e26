#include "net/sockets/socket_probe.hpp"

#include <utility>

#include <poll.h>

#include "peer/party.hpp"
#include "peer/peer_user.hpp"

namespace ecsd::net {
namespace {

// A reset shows as a hang-up, and so does a closed Unix socket. Over TCP a close looks like a
// half-close, but on this machine the kernel knows whether a process still holds the other end.
bool has_peer_gone(int socket, bool had_local_user) {
    pollfd state{socket, POLLRDHUP, 0};
    if (::poll(&state, 1, 0) <= 0) {
        return false;
    }
    return (state.revents & (POLLHUP | POLLERR)) != 0 || (had_local_user && !peer_user(socket));
}

}  // namespace

PeerProbe probe_socket(int socket) {
    auto user_check = check_peer_is_own_user_or_root(socket);
    const bool has_local_user = user_check.has_value() || peer_user(socket).has_value();
    return {std::move(user_check),
            [socket, has_local_user] { return has_peer_gone(socket, has_local_user); },
            [socket] { return party_of(socket); }};
}

}  // namespace ecsd::net
