#include "http/party.hpp"

#include <asio/ip/network_v6.hpp>
#include <asio/ip/tcp.hpp>
#include <sys/socket.h>

#include "peer/peer_user.hpp"

namespace ecsd::http {

std::string party_of(int socket) {
    if (const auto user = peer_user(socket)) {
        return "user " + std::to_string(*user);
    }
    asio::ip::tcp::endpoint peer;
    auto size = static_cast<socklen_t>(peer.capacity());
    if (::getpeername(socket, peer.data(), &size) != 0) {
        return "gone";
    }
    auto address = peer.address();
    if (address.is_v6() && address.to_v6().is_v4_mapped()) {
        address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
    }
    if (address.is_loopback()) {
        return "loopback";
    }
    constexpr unsigned short network_bits = 64;
    return address.is_v4()
               ? address.to_string()
               : asio::ip::network_v6(address.to_v6(), network_bits).network().to_string();
}

}  // namespace ecsd::http
