#pragma once

#include <ecsd/error.hpp>

namespace ecsd::cli {

enum class ExitStatus { done = 0, refused = 1, bad_input = 2, no_connection = 3 };

/// `bad_input` if the command is at fault, `refused` if the state of the world is.
constexpr ExitStatus exit_status(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument:
        case ErrorCode::invalid_expression:
        case ErrorCode::unknown_component:
            return ExitStatus::bad_input;
        case ErrorCode::no_connection:
        case ErrorCode::timed_out:
        case ErrorCode::shutting_down:
        case ErrorCode::outcome_unknown:
        case ErrorCode::not_applied:
        case ErrorCode::wrong_world:
        case ErrorCode::history_lost:
        case ErrorCode::superseded:
        case ErrorCode::unsupported_version:
        case ErrorCode::malformed:
            return ExitStatus::no_connection;
        default:
            return ExitStatus::refused;
    }
}

}  // namespace ecsd::cli
