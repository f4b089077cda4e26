#pragma once

#include <functional>
#include <span>
#include <vector>

#include <ecsd/result.hpp>

#include "listening/resolve.hpp"
#include "wire/address.hpp"

namespace ecsd::listening {

/// One socket to listen on.
struct Binding {
    /// Its host is a number, so that what is judged is also what is bound.
    Address address;
    /// An IPv6 socket takes IPv4 too, unless another listens for that on the same port.
    bool is_ipv6_only = false;
};

/// What one `--listen` stands for: at least one binding, all on the same port.
using Bindings = std::vector<Binding>;

using Resolver = std::function<Result<std::vector<Address>>(const Address& address)>;

/// A name stands for each of its addresses, apart from those that another `--listen` takes.
Result<std::vector<Bindings>> plan_bindings(std::span<const Address> addresses,
                                            const Resolver& resolver = resolve);

}  // namespace ecsd::listening
