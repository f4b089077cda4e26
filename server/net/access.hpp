#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "commands/request.hpp"

namespace ecsd::net {

/// Empty for none. With no `full` one, every client that is admitted may do everything.
struct Tokens {
    std::string full;
    std::string read_only;
};

enum class Rights : std::uint8_t { none, read_only, full };

/// Never gives `none`, and no error repeats the token.
Result<Rights> rights_for(const Tokens& tokens, std::string_view offered);

/// Refuses a request unless the read-only token allows each of its commands.
Result<void> check_only_reads(const commands::Request& request);

}  // namespace ecsd::net
