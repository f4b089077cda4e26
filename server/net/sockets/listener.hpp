#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <asio/basic_socket_acceptor.hpp>
#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "listening/bindings.hpp"
#include "log/log.hpp"
#include "net/streams/stream.hpp"
#include "wire/address.hpp"

namespace ecsd::net {

/// Accepts connections at one address, TCP or Unix.
class Listener {
public:
    using OnAccept = std::function<void(Socket socket, std::string address, std::string host)>;

    using Acceptor = asio::basic_socket_acceptor<Socket::protocol_type>;
    using List = std::vector<std::unique_ptr<Listener>>;

    /// Replaces a Unix socket that nobody listens on, and no other kind of file.
    static Result<List> open(asio::io_context& io, const listening::Bindings& bindings,
                             log::Log& log, const OnAccept& on_accept);

    Listener(Acceptor acceptor, Address address, log::Log& log, OnAccept on_accept);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { close(); }

    /// With the port that the system picked, if it was 0.
    const Address& address() const noexcept { return address_; }

    /// Also removes a Unix socket's file, unless another file has taken its place.
    void close() noexcept;

private:
    void accept();
    void hand_over(Socket socket);

    Acceptor acceptor_;
    asio::steady_timer pause_;
    log::Log& log_;
    OnAccept on_accept_;
    Address address_;
    std::uint64_t inode_;
    Socket::endpoint_type peer_;
    bool is_failing_ = false;
};

}  // namespace ecsd::net
