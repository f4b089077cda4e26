#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace ecsd {

/// Why something was refused. Numbers and names are stable; a newer server may send new ones.
enum class ErrorCode : std::uint16_t {
    unknown = 0,
    malformed = 1,
    unsupported_version = 2,
    unsupported_feature = 3,
    limit_exceeded = 4,
    invalid_argument = 5,
    invalid_expression = 6,
    null_handle = 7,
    unissued_handle = 8,
    stale_handle = 9,
    unknown_name = 10,
    name_taken = 11,
    unknown_component = 12,
    missing_component = 13,
    schema_changed = 14,
    definition_conflict = 15,
    expectation_failed = 16,
    wrong_world = 17,
    history_lost = 18,
    shutting_down = 19,
    timed_out = 20,
    read_only = 21,
    disk_full = 22,
    disk_error = 23,
    damaged = 24,
    outcome_unknown = 25,
    not_applied = 26,
    superseded = 27,
    collection_full = 28,
    no_element = 29,
    data_loss = 30,
    access_denied = 31,
    duplicate_key = 32,
    out_of_bounds = 33,
    dangling_reference = 34,
    still_referenced = 35,
    not_leader = 36,
    behind = 37,
    too_few_copies = 38,

    // Raised by clients, and never sent.
    no_connection = 1000,
    layout_mismatch = 1001,
};

/// The enumerator's own name, such as `stale_handle`.
std::string_view to_string(ErrorCode code);

struct Error {
    ErrorCode code = ErrorCode::unknown;
    /// A sentence for a person. Its wording may change; test `code` instead.
    std::string message;
    /// The command at fault, counted from 0 within its request.
    std::optional<std::uint32_t> command{};
    /// From a replica or a member of a cluster: the address of its leader, if it knows that.
    std::string leader{};
};

/// Thrown only by `Result::value()`.
class Exception : public std::runtime_error {
public:
    explicit Exception(Error error) : std::runtime_error(error.message), error_(std::move(error)) {}

    const Error& error() const noexcept { return error_; }

private:
    Error error_;
};

}  // namespace ecsd
