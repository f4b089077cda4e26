#pragma once

#include <system_error>

#include <ecsd/result.hpp>

#include "address.hpp"

namespace ecsd::net {

/// The address with its host as a number, so that what is judged is also what is bound.
Result<Address> resolve(Address address);

/// Whether other machines might reach it.
bool is_beyond_loopback(const Address& resolved);

Error cannot_listen(const Address& address, std::error_code error);

}  // namespace ecsd::net
