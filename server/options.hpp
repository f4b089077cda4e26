#pragma once

#include <string>
#include <variant>
#include <vector>

#include "address.hpp"
#include "limits.hpp"
#include "log.hpp"
#include "service.hpp"
#include "settings.hpp"

namespace ecsd {

enum class ExitStatus : std::uint8_t { done = 0, refused = 1, bad_usage = 2 };

struct Options {
    /// Empty to keep the world in memory only.
    std::string data_directory;
    journal::Settings journal;
    std::vector<Address> addresses;
    commands::Limits request_limits;
    net::Limits client_limits;
    log::Options log;
};

/// The daemon's command line or, once help or an error has been printed, the status to exit with.
std::variant<Options, ExitStatus> parse_options(int argc, const char* const* argv);

}  // namespace ecsd
