#include "listener.hpp"

#include <cstring>
#include <filesystem>
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <sys/stat.h>

#include "failure.hpp"
#include "resolve.hpp"
#include "text.hpp"

namespace ecsd::net {
namespace {

using asio::ip::tcp;

/// An accept that fails, as when descriptors run out, would fail again at once.
constexpr std::chrono::milliseconds pause_after_failure{100};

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

Result<std::unique_ptr<Listener>> Listener::open(asio::io_context& io, const Address& address,
                                                 log::Log& log, OnAccept on_accept) {
    auto listener = std::make_unique<Listener>(io, log, std::move(on_accept));
    try {
        if (address.path.empty()) {
            listener->listen_tcp(address);
        } else {
            listener->listen_unix(address);
        }
    } catch (const std::system_error& error) {
        return cannot_listen(address, error.code());
    }
    listener->accept();
    return listener;
}

void Listener::listen_tcp(const Address& address) {
    const Protocol::endpoint endpoint(
        tcp::endpoint(asio::ip::make_address(address.host), address.port));
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address(true));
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
