#include "listening/acceptors.hpp"

#include <cerrno>
#include <cstddef>
#include <optional>
#include <system_error>

#include <asio/ip/v6_only.hpp>

#include "listening/resolve.hpp"

namespace ecsd::listening {
namespace {

using asio::ip::tcp;

/// The port that the system picks for a name's first address may be taken at its second.
constexpr std::size_t most_port_picks = 16;

/// Throws `std::system_error`.
tcp::acceptor listen_at(asio::io_context& io, const Binding& binding) {
    const tcp::endpoint endpoint(asio::ip::make_address(binding.address.host),
                                 binding.address.port);
    tcp::acceptor acceptor(io, endpoint.protocol());
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    if (endpoint.address().is_v6()) {
        acceptor.set_option(asio::ip::v6_only(binding.is_ipv6_only));
    }
    acceptor.bind(endpoint);
    acceptor.listen();
    return acceptor;
}

}  // namespace

Result<std::vector<tcp::acceptor>> open_acceptors(asio::io_context& io, const Bindings& bindings) {
    std::vector<tcp::acceptor> acceptors;
    std::optional<Error> first_lack;
    for (std::size_t next = 0, picks = 1; next < bindings.size();) {
        Binding binding = bindings[next++];
        const bool follows_pick = binding.address.port == 0 && !acceptors.empty();
        try {
            if (follows_pick) {
                binding.address.port = acceptors.front().local_endpoint().port();
            }
            acceptors.push_back(listen_at(io, binding));
        } catch (const std::system_error& thrown) {
            const auto error = thrown.code();
            if (error.value() == EADDRNOTAVAIL || error.value() == EAFNOSUPPORT) {
                first_lack = first_lack.value_or(cannot_listen(binding.address, error));
            } else if (error.value() == EADDRINUSE && follows_pick && picks++ < most_port_picks) {
                acceptors.clear();
                next = 0;
            } else {
                return cannot_listen(binding.address, error);
            }
        }
    }
    if (acceptors.empty()) {
        return *first_lack;
    }
    return acceptors;
}

}  // namespace ecsd::listening
