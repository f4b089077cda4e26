#pragma once

#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <ecsd/result.hpp>

#include "listening/bindings.hpp"

namespace ecsd::listening {

/// Listens at each of these TCP addresses, on one port even if the system picks it. Passes over an
/// address that this machine lacks, as it may `::1`, unless it lacks them all.
Result<std::vector<asio::ip::tcp::acceptor>> open_acceptors(asio::io_context& io,
                                                            const Bindings& bindings);

}  // namespace ecsd::listening
