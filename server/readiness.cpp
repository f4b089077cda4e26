#include "readiness.hpp"

#include <cerrno>
#include <cstddef>
#include <string_view>
#include <system_error>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {

Result<void> announce_readiness() {
    const auto path = environment_value("NOTIFY_SOCKET");
    if (path.empty()) {
        return {};
    }
    sockaddr_un address{.sun_family = AF_UNIX};
    const auto length = path.copy(address.sun_path, sizeof address.sun_path);
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length);
    if (path.starts_with('@')) {
        address.sun_path[0] = '\0';  // An abstract name.
    }
    constexpr std::string_view message = "READY=1";
    const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const bool sent = sender >= 0 && sendto(sender, message.data(), message.size(), 0,
                                            reinterpret_cast<const sockaddr*>(&address), size) >= 0;
    const int error = errno;
    close(sender);
    if (!sent) {
        return failure(ErrorCode::no_connection, "cannot notify {} (NOTIFY_SOCKET): {}",
                       in_quotes(path), std::generic_category().message(error));
    }
    return {};
}

}  // namespace ecsd
