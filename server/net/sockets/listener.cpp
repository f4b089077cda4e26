#include "net/sockets/listener.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <sys/stat.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "net/sockets/resolve.hpp"

namespace ecsd::net {
namespace {

using asio::ip::tcp;

/// An accept that fails, as when descriptors run out, would fail again at once.
constexpr std::chrono::milliseconds pause_after_failure{100};

/// The port that the system picks for a name's first address may be taken at its second.
constexpr std::size_t most_port_picks = 16;

Address to_address(const asio::generic::stream_protocol::endpoint& generic) {
    tcp::endpoint endpoint;
    std::memcpy(endpoint.data(), generic.data(), std::min(generic.size(), endpoint.capacity()));
    return {endpoint.address().to_string(), endpoint.port()};
}

/// Zero if there is no such file.
std::uint64_t inode_of(const std::string& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

Listener::Listener(asio::io_context& io, log::Log& log, OnAccept on_accept)
    : acceptor_(io), pause_(io), log_(log), on_accept_(std::move(on_accept)) {}

Result<Listener::List> Listener::open(asio::io_context& io, const Bindings& bindings, log::Log& log,
                                      const OnAccept& on_accept) {
    List listeners;
    std::optional<Error> first_lack;
    for (std::size_t next = 0, picks = 1; next < bindings.size();) {
        Binding binding = bindings[next++];
        const bool follows_pick = binding.address.port == 0 && !listeners.empty();
        if (follows_pick) {
            binding.address.port = listeners.front()->address().port;
        }
        auto listener = std::make_unique<Listener>(io, log, on_accept);
        const auto error = listener->listen(binding);
        if (!error) {
            listeners.push_back(std::move(listener));
        } else if (error.value() == EADDRNOTAVAIL || error.value() == EAFNOSUPPORT) {
            first_lack = first_lack.value_or(cannot_listen(binding.address, error));
        } else if (error.value() == EADDRINUSE && follows_pick && picks++ < most_port_picks) {
            listeners.clear();
            next = 0;
        } else {
            return cannot_listen(binding.address, error);
        }
    }
    if (listeners.empty()) {
        return *first_lack;
    }
    for (const auto& listener : listeners) {
        listener->accept();
    }
    return listeners;
}

std::error_code Listener::listen(const Binding& binding) {
    try {
        if (binding.address.path.empty()) {
            listen_tcp(binding);
        } else {
            listen_unix(binding.address);
        }
    } catch (const std::system_error& error) {
        return error.code();
    }
    return {};
}

void Listener::listen_tcp(const Binding& binding) {
    const Address& address = binding.address;
    const Protocol::endpoint endpoint(
        tcp::endpoint(asio::ip::make_address(address.host), address.port));
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address(true));
    if (binding.is_ipv6_only) {
        acceptor_.set_option(asio::ip::v6_only(true));
    }
    acceptor_.bind(endpoint);
    acceptor_.listen();
    address_ = to_address(acceptor_.local_endpoint());
    address_.tls = address.tls;
}

void Listener::listen_unix(const Address& address) {
    const asio::local::stream_protocol::endpoint local(address.path);
    if (std::filesystem::is_socket(address.path)) {
        asio::local::stream_protocol::socket probe(acceptor_.get_executor());
        asio::error_code error;
        if (probe.connect(local, error); error == asio::error::connection_refused) {
            std::filesystem::remove(address.path);
        }
    }
    const Protocol::endpoint endpoint(local);
    acceptor_.open(endpoint.protocol());
    acceptor_.bind(endpoint);
    address_ = address;
    inode_ = inode_of(address.path);
    acceptor_.listen();
}

void Listener::accept() {
    acceptor_.async_accept(peer_, [this](asio::error_code error, Socket socket) {
        if (!acceptor_.is_open()) {
            return;
        }
        if (!error) {
            is_failing_ = false;
            hand_over(std::move(socket));
            accept();
            return;
        }
        if (!std::exchange(is_failing_, true)) {
            log_.write_about({}, log::Level::error,
                             fmt::format("cannot accept connections for now: {}", error.message()),
                             std::chrono::steady_clock::now());
        }
        pause_.expires_after(pause_after_failure);
        pause_.async_wait([this](asio::error_code /*cancelled*/) { accept(); });
    });
}

void Listener::hand_over(Socket socket) {
    if (!address_.path.empty()) {
        on_accept_(std::move(socket), "unix socket", "unix socket");
        return;
    }
    // These fail only if the client has gone, which the first read will show.
    asio::error_code gone;
    socket.set_option(tcp::no_delay(true), gone);
    socket.set_option(asio::socket_base::keep_alive(true), gone);
    const auto peer = to_address(peer_);
    on_accept_(std::move(socket), to_string(peer), peer.host);
}

void Listener::close() noexcept {
    std::error_code already_gone;
    if (acceptor_.is_open() && !address_.path.empty() && inode_of(address_.path) == inode_) {
        std::filesystem::remove(address_.path, already_gone);
    }
    acceptor_.close(already_gone);
}

}  // namespace ecsd::net
