#include <fcntl.h>
#include <sys/time.h>

#include "cpp/system/posix.hpp"
#include "cpp/system/system.hpp"

namespace ecsd::detail::os {

const int send_flags = MSG_DONTWAIT | MSG_NOSIGNAL;
const int idle_option = TCP_KEEPIDLE;

Descriptor open_socket(int family) {
    return ::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

// From here on, each call's flags say whether it may wait.
void prepare_for_traffic(Descriptor socket) {
    constexpr timeval brief_wait{.tv_usec = 10'000};
    ::fcntl(socket, F_SETFL, 0);
    set_option(socket, SOL_SOCKET, SO_RCVTIMEO, brief_wait);
}

}  // namespace ecsd::detail::os
