#pragma once

#include <sys/types.h>

#include <ecsd/result.hpp>

namespace ecsd {

/// The local user at the other end of an accepted Unix or TCP socket. It never waits.
///
/// Whenever the kernel cannot vouch for one, the error is `access_denied`: for a TCP peer that is
/// on another machine or has closed its socket, and for a user whom this process's user namespace
/// does not map. TCP needs a spare file descriptor, and the right to open an AF_NETLINK socket.
Result<uid_t> peer_user(int socket);

/// Succeeds only if that user is this process's own, or root. The error is `access_denied`, with a
/// clause such as "the connection is from user 1001" for the caller to build on.
Result<void> check_peer_is_own_user_or_root(int socket);

}  // namespace ecsd
