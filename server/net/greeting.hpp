#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "access/tokens/token_list.hpp"
#include "net/peer.hpp"
#include "net/service.hpp"
#include "wire/frame.hpp"

namespace ecsd::net {

/// Checks a client's version, and its token or its user.
Result<access::Token> authenticate(const Service& service, const wire::Hello& hello,
                                   const Peer& peer);

/// Checks a client's hello and notes who it is. Gives the welcome. Until the token or the user has
/// been checked, nothing else that the client says is believed, and nothing about the world is
/// told.
Result<Frame> greet(const Service& service, const wire::Hello& hello, Peer& peer);

/// Only a member of a cluster heeds that field, and not for a read of the past.
inline bool is_status_only(const Service& service, const wire::Hello& hello) {
    return service.member != nullptr && hello.status_only() && hello.past() == nullptr;
}

/// No frame starts as a TLS handshake does, since its length is a multiple of four.
constexpr bool opens_tls(std::byte first) {
    return first == std::byte{0x16};
}

/// A whole HTTP response that ends its connection. Each of `headers` has its line's end.
std::string http_refusal(std::string_view status, std::string_view text,
                         std::string_view headers = {});

/// If a connection's first four bytes open an HTTP request, a response that says what this is.
std::optional<Frame> answer_http(std::span<const std::byte> start,
                                 std::pmr::memory_resource* memory);

}  // namespace ecsd::net
