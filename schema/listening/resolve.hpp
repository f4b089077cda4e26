#pragma once

#include <system_error>
#include <vector>

#include <ecsd/result.hpp>

#include "wire/address.hpp"

namespace ecsd::listening {

/// The address with each of its host's numbers, once, in the system's order. There is at least one.
Result<std::vector<Address>> resolve(const Address& address);

/// Whether other machines might reach it.
bool is_beyond_loopback(const Address& resolved);

Error cannot_listen(const Address& address, std::error_code error);

}  // namespace ecsd::listening
