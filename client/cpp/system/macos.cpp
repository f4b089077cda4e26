#include <cerrno>

#include <fcntl.h>

#include "cpp/system/posix.hpp"
#include "cpp/system/system.hpp"

namespace ecsd::detail::os {

const int send_flags = 0;
const int idle_option = TCP_KEEPALIVE;

Descriptor open_socket(int family) {
    const Descriptor socket = ::socket(family, SOCK_STREAM, 0);
    if (socket == no_socket ||
        (::fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 && ::fcntl(socket, F_SETFL, O_NONBLOCK) == 0 &&
         set_option(socket, SOL_SOCKET, SO_NOSIGPIPE, 1))) {
        return socket;
    }
    const int cause = errno;
    close_socket(socket);
    errno = cause;
    return no_socket;
}

// It stays non-blocking: on a socket that blocks, `send` waits in spite of MSG_DONTWAIT.
void prepare_for_traffic(Descriptor /*socket*/) {}

}  // namespace ecsd::detail::os
