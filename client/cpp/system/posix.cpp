// What Linux and macOS share.

#include "cpp/system/posix.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <openssl/ssl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include "cpp/system/system.hpp"

namespace ecsd::detail::os {

Fault Fault::last() {
    return Fault(errno);
}

Fault Fault::timeout() {
    return Fault(ETIMEDOUT);
}

bool Fault::means_try_again() const {
    return number_ == EAGAIN || number_ == EINTR;
}

bool Fault::means_still_connecting() const {
    return number_ == EINPROGRESS;
}

std::string Fault::text() const {
    return std::generic_category().message(number_);
}

Result<addrinfo*> look_up(const std::string& host, const std::string& port,
                          const addrinfo& wanted) {
    addrinfo* first = nullptr;
    if (const int code = ::getaddrinfo(host.c_str(), port.c_str(), &wanted, &first)) {
        return Error{ErrorCode::no_connection,
                     code == EAI_SYSTEM ? Fault::last().text() : ::gai_strerror(code)};
    }
    return first;
}

void close_socket(Descriptor socket) {
    ::close(socket);
}

void keep_alive(Descriptor socket, std::chrono::seconds pause, int probes) {
    const auto pause_s = static_cast<int>(pause.count());
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, idle_option, pause_s);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, pause_s);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, probes);
}

std::ptrdiff_t receive(Descriptor socket, std::span<std::byte> space, Waiting waiting) {
    return ::recv(socket, space.data(), space.size(),
                  waiting == Waiting::briefly ? 0 : MSG_DONTWAIT);
}

std::ptrdiff_t send(Descriptor socket, std::span<const std::span<const std::byte>> pieces) {
    if (pieces.size() == 1) {
        return ::send(socket, pieces[0].data(), pieces[0].size(), send_flags);
    }
    std::array<iovec, max_pieces_per_send> parts;
    const auto count = std::min(pieces.size(), parts.size());
    for (std::size_t i = 0; i < count; ++i) {
        parts[i] = {const_cast<std::byte*>(pieces[i].data()), pieces[i].size()};
    }
    // It is an int on macOS.
    using Count = decltype(msghdr::msg_iovlen);
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = static_cast<Count>(count)};
    return ::sendmsg(socket, &message, send_flags);
}

int wait(Descriptor socket, Until until, int timeout_ms) {
    const auto events = static_cast<short>(until == Until::readable ? POLLIN : POLLIN | POLLOUT);
    pollfd request{socket, events, 0};
    return ::poll(&request, 1, timeout_ms);
}

void trust_system_authorities(SSL_CTX* context) {
    SSL_CTX_set_default_verify_paths(context);
}

}  // namespace ecsd::detail::os
