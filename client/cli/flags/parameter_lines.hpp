#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd::cli {

/// Lines of `NAME=VALUE` on standard input, each of which gives a `--param` another value.
class ParameterLines {
public:
    /// Applies the lines that have come, without waiting. False if there were none.
    Result<bool> apply_to(Parameters& parameters);

    bool has_ended() const { return has_ended_; }
    /// Names the last line that was applied, for messages.
    std::string place() const;

private:
    static constexpr std::size_t max_line_bytes = mebibyte;

    Result<void> read_available();

    std::string unread_;
    std::uint64_t line_number_ = 0;
    bool has_ended_ = false;
};

}  // namespace ecsd::cli
