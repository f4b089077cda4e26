#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "standard_output.hpp"

namespace ecsd::cli {

/// Standard output, and the form that it should take.
class Output : public StandardOutput {
public:
    /// Without `force_json`, a terminal gets tables and anything else JSON Lines.
    explicit Output(bool force_json);

    bool wants_json() const { return json_; }

private:
    bool json_;
};

/// The columns of the terminal on a file descriptor; 80 if it does not say.
std::size_t terminal_width(int descriptor);

/// One line on standard error, made printable. It starts with the program's name, unless it starts
/// with `file:line:`, which editors look for.
void print_message(std::string_view message);

/// `1 entity`, `12,345 entities`.
std::string entity_count(std::uint64_t count);
/// `12,345`.
std::string with_commas(std::uint64_t number);

}  // namespace ecsd::cli
