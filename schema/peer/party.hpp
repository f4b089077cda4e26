#pragma once

#include <string>

namespace ecsd {

/// Who is at the other end of an accepted socket, in terms that they cannot cheaply vary: a
/// local user, an IPv4 address, or an IPv6 network.
std::string party_of(int socket);

}  // namespace ecsd
