#include "socket.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>
#include <utility>
#include <vector>

#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <ecsd/small_list.hpp>

#include "failure.hpp"
#include "tls_session.hpp"

namespace ecsd::detail {
namespace {

using Protocol = asio::generic::stream_protocol;

/// Asio passes no more than this to one system call.
constexpr std::size_t max_pieces_per_write = 64;

constexpr timeval brief_wait{.tv_usec = 10'000};

std::vector<Protocol::endpoint> endpoints_of(const Address& address, asio::io_context& io) {
    if (!address.path.empty()) {
        return {asio::local::stream_protocol::endpoint(address.path)};
    }
    std::vector<Protocol::endpoint> endpoints;
    asio::ip::tcp::resolver resolver(io);
    for (const auto& entry : resolver.resolve(address.host, std::to_string(address.port),
                                              asio::ip::tcp::resolver::numeric_service)) {
        endpoints.emplace_back(entry.endpoint());
    }
    return endpoints;
}

Result<std::size_t> moved(std::size_t bytes, const asio::error_code& error) {
    if (!error || error == asio::error::would_block || error == asio::error::interrupted) {
        return bytes;
    }
    return lost_connection(error == asio::error::eof ? asio::error_code() : error);
}

}  // namespace

Error lost_connection(std::error_code cause) {
    if (!cause) {
        return failure(ErrorCode::no_connection, "the server closed the connection");
    }
    return failure(ErrorCode::no_connection, "the connection to the server was lost: {}",
                   cause.message());
}

struct Socket::State {
    asio::io_context io{1};
    Protocol::socket socket{io};
    std::unique_ptr<TlsSession> tls;

    asio::error_code connect(const Protocol::endpoint& endpoint,
                             std::chrono::milliseconds timeout) {
        socket = Protocol::socket(io);
        asio::error_code result = asio::error::timed_out;
        socket.async_connect(endpoint, [&result](const asio::error_code& error) {
            if (error != asio::error::operation_aborted) {
                result = error;
            }
        });
        io.restart();
        io.run_for(timeout);
        if (!io.stopped()) {
            socket.close();
            io.run();
        }
        return result;
    }

    /// Tries each of a host's addresses, with an equal share of the time that is left.
    void connect(const Address& address, Deadline deadline) {
        const auto endpoints = endpoints_of(address, io);
        asio::error_code error = asio::error::host_not_found;
        for (std::size_t i = 0; i < endpoints.size() && error; ++i) {
            error = connect(endpoints[i],
                            deadline.left() / std::ssize(std::span(endpoints).subspan(i)));
        }
        if (error) {
            throw std::system_error(error);
        }
        // A child process that kept the socket open would keep a staged request alive.
        ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
        // Asio then never waits by itself, and each call's flags say whether the system may.
        socket.non_blocking(true);
        ::fcntl(socket.native_handle(), F_SETFL, 0);
        ::setsockopt(socket.native_handle(), SOL_SOCKET, SO_RCVTIMEO, &brief_wait,
                     sizeof brief_wait);
        if (address.path.empty()) {
            socket.set_option(asio::ip::tcp::no_delay(true));
        }
    }
};

Result<Socket> Socket::connect(const Address& address, const TlsTrust& trust, Deadline deadline) {
    try {
        auto state = std::make_unique<State>();
        state->connect(address, deadline);
        Socket socket(std::move(state));
        if (address.tls) {
            if (const auto secured = socket.secure(address.host, trust, deadline); !secured) {
                return failure(secured.error().code, "cannot connect to {}: {}", to_string(address),
                               secured.error().message);
            }
        }
        return socket;
    } catch (const std::system_error& error) {
        const bool late = error.code() == asio::error::timed_out;
        return failure(late ? ErrorCode::timed_out : ErrorCode::no_connection,
                       "cannot connect to {}: {}", to_string(address), error.code().message());
    }
}

Result<void> Socket::secure(const std::string& host, const TlsTrust& trust, Deadline deadline) {
    auto session = std::make_unique<TlsSession>(trust, host, state_->socket.native_handle());
    while (true) {
        const auto need = session->shake_hands();
        ECSD_TRY(need);
        if (!*need) {
            state_->tls = std::move(session);
            return {};
        }
        const auto ready = wait(**need, deadline);
        ECSD_TRY(ready);
        if (!*ready || deadline.passed()) {
            return failure(ErrorCode::timed_out, "the TLS handshake was not finished in time");
        }
    }
}

// On a Unix socket these fail, or do nothing.
void Socket::keep_alive(std::chrono::milliseconds timeout) {
    constexpr int probes = 3;
    // The most that Linux takes.
    constexpr std::int64_t longest_pause_s = 32'767;
    const auto pause_s = static_cast<int>(std::clamp<std::int64_t>(
        std::chrono::floor<std::chrono::seconds>(timeout).count() / (1 + probes), 1,
        longest_pause_s));
    const auto set = [this](int level, int option, int value) {
        ::setsockopt(state_->socket.native_handle(), level, option, &value, sizeof value);
    };
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, pause_s);
    set(IPPROTO_TCP, TCP_KEEPINTVL, pause_s);
    set(IPPROTO_TCP, TCP_KEEPCNT, probes);
}

Socket::Socket(std::unique_ptr<State> state) : state_(std::move(state)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket& Socket::operator=(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Result<std::size_t> Socket::read(std::span<std::byte> space, Waiting waiting) {
    if (state_->tls) {
        return state_->tls->read(space, waiting);
    }
    asio::error_code error;
    const auto bytes =
        state_->socket.receive(asio::buffer(space.data(), space.size()),
                               waiting == Waiting::briefly ? 0 : MSG_DONTWAIT, error);
    return moved(bytes, error);
}

// Asio sends with MSG_NOSIGNAL, so a closed peer raises no SIGPIPE.
Result<std::size_t> Socket::write(std::span<const Bytes> pieces) {
    if (state_->tls) {
        return state_->tls->write(pieces);
    }
    SmallList<asio::const_buffer, max_pieces_per_write> buffers;
    for (const Bytes piece : pieces.first(std::min(pieces.size(), max_pieces_per_write))) {
        buffers.emplace_back(piece.data(), piece.size());
    }
    asio::error_code error;
    const auto bytes =
        buffers.size() == 1
            ? state_->socket.send(buffers.front(), MSG_DONTWAIT, error)
            : state_->socket.send(std::span(std::as_const(buffers)), MSG_DONTWAIT, error);
    return moved(bytes, error);
}

// Asio's blocking wait has no time-out, and takes one direction only.
Result<bool> Socket::wait(Until until, Deadline deadline) {
    if (state_->tls && state_->tls->holds_input()) {
        return true;
    }
    pollfd request{state_->socket.native_handle(),
                   static_cast<short>(until == Until::readable ? POLLIN : POLLIN | POLLOUT), 0};
    do {
        const auto timeout_ms =
            std::min<std::int64_t>(deadline.left().count(), std::numeric_limits<int>::max());
        const int ready = ::poll(&request, 1, static_cast<int>(timeout_ms));
        if (ready > 0) {
            return true;
        }
        if (ready < 0 && errno != EINTR) {
            return failure(ErrorCode::no_connection, "cannot wait for the server: {}",
                           std::generic_category().message(errno));
        }
    } while (!deadline.passed());
    return false;
}

}  // namespace ecsd::detail
