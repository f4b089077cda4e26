#pragma once

#include <string>

#include <ecsd/error.hpp>

#include "base/text.hpp"
#include "json/json_object.hpp"

namespace ecsd {

/// The last line of standard error, for a program that was given `--json`.
inline std::string error_json(const Error& error) {
    JsonObject line;
    line.text("error", to_string(error.code)).text("message", printable(error.message));
    if (!error.leader.empty()) {
        line.text("leader", printable(error.leader));
    }
    return line.finish() + '\n';
}

}  // namespace ecsd
