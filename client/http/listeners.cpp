#include "http/listeners.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include <asio/error.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/system_error.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::http {
namespace {

using asio::ip::tcp;
using Hosts = std::set<asio::ip::address>;

/// The port that is picked for a name's first address may be taken on its next.
constexpr int max_port_picks = 8;

Error cannot_listen(const Address& address, const asio::error_code& error) {
    return failure(ErrorCode::invalid_argument, "cannot listen on {}: {}",
                   printable(to_string(address)), error.message());
}

Result<Hosts> resolve_hosts(asio::io_context& io, const Address& address) {
    asio::error_code error;
    Hosts hosts;
    for (const auto& entry :
         tcp::resolver(io).resolve(address.host, "0", tcp::resolver::numeric_service, error)) {
        hosts.insert(entry.endpoint().address());
    }
    if (error) {
        return cannot_listen(address, error);
    }
    return hosts;
}

/// Throws `asio::system_error`.
tcp::acceptor listen_at(asio::io_context& io, const tcp::endpoint& endpoint, bool v6_only) {
    tcp::acceptor acceptor(io, endpoint.protocol());
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    if (endpoint.address().is_v6()) {
        acceptor.set_option(asio::ip::v6_only(v6_only && endpoint.address().is_unspecified()));
    }
    acceptor.bind(endpoint);
    acceptor.listen();
    return acceptor;
}

/// Gives none if it fails.
std::vector<tcp::acceptor> listen_at_all(asio::io_context& io, const Hosts& hosts,
                                         std::uint16_t port, bool v6_only,
                                         asio::error_code& error) {
    std::vector<tcp::acceptor> acceptors;
    for (const auto& host : hosts) {
        try {
            acceptors.push_back(listen_at(io, {host, port}, v6_only));
            port = acceptors.back().local_endpoint().port();
        } catch (const asio::system_error& thrown) {
            error = thrown.code();
            // A hosts file may give localhost an IPv6 address on a machine that has none.
            if (error.value() != EADDRNOTAVAIL && error.value() != EAFNOSUPPORT) {
                return {};
            }
        }
    }
    return acceptors;
}

}  // namespace

Result<Listeners> open_listeners(asio::io_context& io, std::span<const Address> addresses) {
    std::vector<Hosts> hosts;
    std::set<std::uint16_t> v4_ports;
    for (const Address& address : addresses) {
        auto resolved = resolve_hosts(io, address);
        ECSD_TRY(resolved);
        if (address.port != 0 && std::ranges::any_of(*resolved, &asio::ip::address::is_v4)) {
            v4_ports.insert(address.port);
        }
        hosts.push_back(*std::move(resolved));
    }

    Listeners listeners;
    for (std::size_t i = 0; i < addresses.size(); ++i) {
        const Address& address = addresses[i];
        std::vector<tcp::acceptor> acceptors;
        asio::error_code error;
        for (int tries = address.port == 0 ? max_port_picks : 1; tries > 0 && acceptors.empty();
             --tries) {
            acceptors =
                listen_at_all(io, hosts[i], address.port, v4_ports.contains(address.port), error);
        }
        if (acceptors.empty()) {
            return cannot_listen(address, error);
        }
        listeners.addresses.push_back({address.host, acceptors.front().local_endpoint().port()});
        std::ranges::move(acceptors, std::back_inserter(listeners.acceptors));
    }
    return listeners;
}

}  // namespace ecsd::http
