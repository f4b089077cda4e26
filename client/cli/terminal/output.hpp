#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "cli/terminal/exit_status.hpp"
#include "output/standard_output.hpp"

namespace ecsd::cli {

/// Standard output, and the form that it should take.
class Output : public StandardOutput {
public:
    /// Without `force_json`, a terminal gets tables and anything else JSON Lines.
    explicit Output(bool force_json);

    bool wants_json() const { return json_; }

    /// For a command whose status is not the usual one for its outcome.
    void exit_with(ExitStatus status) { status_ = status; }
    std::optional<ExitStatus> status() const { return status_; }

private:
    bool json_;
    std::optional<ExitStatus> status_;
};

/// The columns of the terminal on a file descriptor; 80 if it does not say.
std::size_t terminal_width(int descriptor);

/// One line on standard error, made printable. It starts with the program's name, unless it starts
/// with `file:line:`, which editors look for.
void print_message(std::string_view message);

}  // namespace ecsd::cli
