#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "cli/terminal/exit_status.hpp"
#include "output/standard_output.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::cli {

/// Standard output, and the form that it should take.
class Output : public StandardOutput {
public:
    /// In the order of `--format`'s choices.
    enum class Format : std::uint8_t { csv, json, tables };

    /// Unless a format is asked for, a terminal gets tables and anything else JSON Lines.
    explicit Output(std::optional<Format> asked = {});

    bool wants_json() const { return format_ == Format::json; }
    bool wants_csv() const { return format_ == Format::csv; }
    bool wants_tables() const { return format_ == Format::tables; }

    /// It writes here, and must be made before anything else has.
    CsvWriter csv_writer();

    /// For a command whose status is not the usual one for its outcome.
    void exit_with(ExitStatus status) { status_ = status; }
    std::optional<ExitStatus> status() const { return status_; }

private:
    Format format_;
    std::optional<ExitStatus> status_;
};

/// The columns of the terminal on a file descriptor; 80 if it does not say.
std::size_t terminal_width(int descriptor);

/// One line on standard error, made printable. It starts with the program's name, unless it starts
/// with `file:line:`, which editors look for.
void print_message(std::string_view message);

}  // namespace ecsd::cli
