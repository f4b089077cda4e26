#include "net/sockets/listener.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <sys/stat.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "listening/acceptors.hpp"
#include "listening/resolve.hpp"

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

Result<Listener::Acceptor> listen_unix(asio::io_context& io, const Address& address) {
    using Unix = asio::local::stream_protocol;
    try {
        const Unix::endpoint endpoint(address.path);
        if (std::filesystem::is_socket(address.path)) {
            Unix::socket probe(io);
            asio::error_code error;
            if (probe.connect(endpoint, error); error == asio::error::connection_refused) {
                std::filesystem::remove(address.path);
            }
        }
        return Listener::Acceptor(io, endpoint, /*reuse_addr=*/false);
    } catch (const std::system_error& error) {
        return listening::cannot_listen(address, error.code());
    }
}

}  // namespace

Listener::Listener(Acceptor acceptor, Address address, log::Log& log, OnAccept on_accept)
    : acceptor_(std::move(acceptor)),
      pause_(acceptor_.get_executor()),
      log_(log),
      on_accept_(std::move(on_accept)),
      address_(std::move(address)),
      inode_(inode_of(address_.path)) {}

Result<Listener::List> Listener::open(asio::io_context& io, const listening::Bindings& bindings,
                                      log::Log& log, const OnAccept& on_accept) {
    List listeners;
    if (const Address& asked = bindings.front().address; asked.path.empty()) {
        auto acceptors = listening::open_acceptors(io, bindings);
        ECSD_TRY(acceptors);
        for (auto& acceptor : *acceptors) {
            auto bound = to_address(acceptor.local_endpoint());
            bound.tls = asked.tls;
            bound.websocket = asked.websocket;
            listeners.push_back(
                std::make_unique<Listener>(std::move(acceptor), bound, log, on_accept));
        }
    } else {
        auto acceptor = listen_unix(io, asked);
        ECSD_TRY(acceptor);
        listeners.push_back(
            std::make_unique<Listener>(std::move(*acceptor), asked, log, on_accept));
    }
    for (const auto& listener : listeners) {
        listener->accept();
    }
    return listeners;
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
