#pragma once

#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "access/rights.hpp"

namespace ecsd::net {

/// Empty for none. With no `full` one, every client that is admitted may do everything.
struct Tokens {
    std::string full;
    std::string read_only;
};

/// No error repeats the token.
Result<access::SharedRights> rights_for(const Tokens& tokens, std::string_view offered);

}  // namespace ecsd::net
