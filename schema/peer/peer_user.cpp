#include "peer/peer_user.hpp"

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <limits>
#include <string_view>
#include <system_error>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace ecsd {
namespace {

/// The same in every network namespace.
constexpr std::uint32_t loopback_interface = 1;
constexpr uid_t default_overflow_user = 65534;

union SocketAddress {
    sockaddr_storage storage;
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
};

Error unknown_user(std::string_view reason) {
    return failure(ErrorCode::access_denied, "the connection's user is unknown ({})", reason);
}

Error failed_call(std::string_view call, int number) {
    return unknown_user(fmt::format("{}: {}", call, std::generic_category().message(number)));
}

Error no_open_socket() {
    return unknown_user("the kernel lists no open socket at its other end");
}

bool read_remote_address(int socket, SocketAddress& address) {
    socklen_t size = sizeof address;
    return ::getpeername(socket, &address.any, &size) == 0;
}

/// The kernel takes IPv4 addresses that are mapped into IPv6 for what they are.
inet_diag_req_v2 query_for(const SocketAddress& source, const SocketAddress& destination) {
    inet_diag_req_v2 query{};
    query.sdiag_family = static_cast<std::uint8_t>(source.any.sa_family);
    query.sdiag_protocol = IPPROTO_TCP;
    // This finds sockets that are bound to the interface, and those that are bound to none.
    query.id.idiag_if = loopback_interface;
    query.id.idiag_cookie[0] = query.id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
    if (source.any.sa_family == AF_INET) {
        query.id.idiag_sport = source.v4.sin_port;
        query.id.idiag_dport = destination.v4.sin_port;
        query.id.idiag_src[0] = source.v4.sin_addr.s_addr;
        query.id.idiag_dst[0] = destination.v4.sin_addr.s_addr;
    } else {
        query.id.idiag_sport = source.v6.sin6_port;
        query.id.idiag_dport = destination.v6.sin6_port;
        std::memcpy(query.id.idiag_src, &source.v6.sin6_addr, sizeof(in6_addr));
        std::memcpy(query.id.idiag_dst, &destination.v6.sin6_addr, sizeof(in6_addr));
    }
    return query;
}

Result<inet_diag_msg> look_up_socket(const inet_diag_req_v2& query) {
    const struct {
        nlmsghdr header;
        inet_diag_req_v2 query;
    } request{{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, query};
    struct {
        nlmsghdr header;
        union {
            inet_diag_msg found;
            nlmsgerr refusal;
        };
    } reply{};

    const int table = ::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (table < 0) {
        return failed_call("sock_diag", errno);
    }
    // The kernel answers within `send`. The attributes that follow the answer are cut off.
    const ssize_t size = ::send(table, &request, sizeof request, 0) < 0
                             ? -1
                             : ::recv(table, &reply, sizeof reply, MSG_DONTWAIT);
    const int number = errno;
    ::close(table);

    if (size < 0) {
        return failed_call("sock_diag", number);
    }
    if (reply.header.nlmsg_type == NLMSG_ERROR) {
        return reply.refusal.error == -ENOENT ? no_open_socket()
                                              : failed_call("sock_diag", -reply.refusal.error);
    }
    if (reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || size != sizeof reply) {
        return failed_call("sock_diag", EBADMSG);
    }
    return reply.found;
}

/// A socket that its process has closed has no inode, and may be listed as root's. For want of an
/// exact match the kernel gives a listener on the same port. A peer may have finished sending.
bool is_open_and_connected(const inet_diag_msg& found) {
    return found.idiag_inode != 0 &&
           (found.idiag_state == TCP_ESTABLISHED || found.idiag_state == TCP_FIN_WAIT1 ||
            found.idiag_state == TCP_FIN_WAIT2);
}

Result<uid_t> tcp_peer_user(int socket, const SocketAddress& local) {
    SocketAddress remote{};
    if (!read_remote_address(socket, remote)) {
        return no_open_socket();
    }
    const auto found = look_up_socket(query_for(remote, local));
    ECSD_TRY(found);
    // Had this connection been reset meanwhile, another user's could have taken its ports.
    if (!is_open_and_connected(*found) || !read_remote_address(socket, remote)) {
        return no_open_socket();
    }
    return found->idiag_uid;
}

Result<uid_t> unix_peer_user(int socket) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
        return failed_call("SO_PEERCRED", errno);
    }
    return credentials.uid;
}

/// What the kernel reports for every user whom this user namespace does not map.
uid_t overflow_user() {
    static const uid_t user = [] {
        uid_t configured = 0;
        return std::ifstream("/proc/sys/kernel/overflowuid") >> configured ? configured
                                                                           : default_overflow_user;
    }();
    return user;
}

bool maps_every_user() {
    std::ifstream map("/proc/self/uid_map");
    std::uint64_t mapped = 0;
    for (std::uint64_t inside = 0, outside = 0, count = 0; map >> inside >> outside >> count;) {
        mapped += count;
    }
    return mapped == std::numeric_limits<uid_t>::max();
}

}  // namespace

Result<uid_t> peer_user(int socket) {
    SocketAddress local{};
    if (socklen_t size = sizeof local; ::getsockname(socket, &local.any, &size) != 0) {
        return failed_call("getsockname", errno);
    }
    auto user =
        local.any.sa_family == AF_UNIX ? unix_peer_user(socket) : tcp_peer_user(socket, local);
    if (user && *user == overflow_user() && !maps_every_user()) {
        return unknown_user("this user namespace may not map it");
    }
    return user;
}

Result<void> check_peer_is_own_user_or_root(int socket) {
    const auto user = peer_user(socket);
    ECSD_TRY(user);
    if (*user != ::geteuid() && *user != 0) {
        return failure(ErrorCode::access_denied, "the connection is from user {}", *user);
    }
    return {};
}

}  // namespace ecsd
