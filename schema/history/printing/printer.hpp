#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/event.hpp>
#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

#include "history/printing/history_sheet.hpp"
#include "history/sink.hpp"
#include "json/json_object.hpp"
#include "output/standard_output.hpp"

namespace ecsd::events {

/// Turns events into lines. As text, a heading stands once above its lines; in JSON each line
/// repeats it. Notes make no lines.
class LineWriter {
public:
    enum class Form : std::uint8_t { text, json };
    /// It returns false once it wants no more.
    using Write = std::function<bool(std::string_view line)>;

    LineWriter(Form form, Write write) : form_(form), write_(std::move(write)) {}

    void write(const Event& event);

    // For the writers of each detail.

    bool wants_json() const { return form_ == Form::json; }
    bool is_open() const { return is_open_; }
    /// A line that has the heading's members and `kind`, to be completed and given to `json`.
    JsonObject start(Kind kind) const;
    /// The last line of an event gets its position.
    void json(JsonObject line, bool is_last = true);
    /// `rest` must be printable already.
    void text(std::string_view kind, std::string_view rest);
    void text(Kind kind, std::string_view rest) { text(to_string(kind), rest); }

private:
    Form form_;
    Write write_;
    bool is_open_ = true;
    std::shared_ptr<const Heading> heading_;
    bool is_heading_new_ = false;
    JsonObject heading_json_;
    std::optional<WorldPosition> position_;
};

void write_lines(LineWriter& out, Kind kind, const Definition& definition);
/// In JSON a line for each entity, and as text a few lines however many there are.
void write_lines(LineWriter& out, Kind kind, const Command& command);
void write_lines(LineWriter& out, Kind kind, const Change& change);

/// What follows the entity in a line of text. It starts with a space, unless it is empty.
std::string change_text(Kind kind, const Change& change);

/// Prints events on standard output, and notes on standard error.
class Printer final : public Sink {
public:
    /// A note starts with the name of the `program`. Without `force_json`, a terminal gets text and
    /// anything else JSON Lines.
    Printer(std::string_view program, bool force_json);

    /// Prints a history as CSV instead, all of it in `finish`.
    void use_csv(const Search& search, HistorySheet::ExpectedColumns expected);

    void take(Event event) override;
    void flush() override { output_.flush(); }
    bool is_open() const override { return output_.is_open() && sheet_outcome_.has_value(); }

    /// Notices that a pipe's reader has gone, without writing to it.
    void check_reader() { output_.check_reader(); }

    /// Whether there was an event other than a note.
    bool has_printed() const { return has_printed_; }

    /// Flushes, then gives `outcome` or a failure to write. A reader that has gone, as `head`
    /// does, is no error.
    Result<void> finish(const Result<void>& outcome);

private:
    bool print(std::string_view line);

    std::string_view program_;
    bool is_terminal_;
    bool has_printed_ = false;
    StandardOutput output_;
    LineWriter lines_;
    std::optional<HistorySheet> sheet_;
    Result<void> sheet_outcome_;
};

}  // namespace ecsd::events
