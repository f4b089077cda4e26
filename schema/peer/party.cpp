#include "peer/party.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "peer/peer_user.hpp"

namespace ecsd {
namespace {

constexpr const char* unknown_local_user = "this machine";

std::string address_text(int family, const void* address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    ::inet_ntop(family, address, text.data(), text.size());
    return text.data();
}

std::string party_at(in_addr address) {
    return ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET ? unknown_local_user
                                                          : address_text(AF_INET, &address);
}

std::string party_at(in6_addr address) {
    const std::span bytes{address.s6_addr};
    if (IN6_IS_ADDR_V4MAPPED(&address)) {
        in_addr mapped{};
        std::memcpy(&mapped, bytes.last(sizeof mapped).data(), sizeof mapped);
        return party_at(mapped);
    }
    if (IN6_IS_ADDR_LOOPBACK(&address)) {
        return unknown_local_user;
    }
    std::ranges::fill(bytes.last(bytes.size() / 2), 0);
    return address_text(AF_INET6, &address);
}

}  // namespace

std::string party_of(int socket) {
    if (const auto user = peer_user(socket)) {
        return "user " + std::to_string(*user);
    }
    sockaddr_storage peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0) {
        return "gone";
    }
    switch (peer.ss_family) {
        case AF_INET:
            return party_at(reinterpret_cast<const sockaddr_in*>(&peer)->sin_addr);
        case AF_INET6:
            return party_at(reinterpret_cast<const sockaddr_in6*>(&peer)->sin6_addr);
        default:
            return unknown_local_user;
    }
}

}  // namespace ecsd
