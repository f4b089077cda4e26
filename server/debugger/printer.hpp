#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "base/standard_output.hpp"
#include "commands/history.hpp"
#include "json/json_object.hpp"
#include "records/origin.hpp"
#include "world/storage/deadlines.hpp"

namespace ecsd::debugger {

/// One line on standard error, made printable.
void warn(std::string_view message);

/// Where in history the lines that follow belong.
struct Heading {
    Sequence sequence{};
    std::optional<WallTime> time;
    /// Its text must last until the next heading.
    std::optional<records::Origin> origin;
    world::WorldTime world_time{};

    /// No client may take the server's name.
    bool is_from_server() const { return origin && origin->client == server_name; }
};

/// Standard output. As text, a heading stands once above its lines; in JSON each line repeats it.
/// A heading with no lines is never printed, and costs next to nothing.
class Printer {
public:
    /// Without `force_json`, a terminal gets text and anything else JSON Lines.
    explicit Printer(bool force_json);
    /// Gives text to `sink` instead, a line at a time.
    explicit Printer(std::function<void(std::string_view)> sink)
        : is_terminal_(false), json_(false), sink_(std::move(sink)) {}

    bool wants_json() const { return json_; }

    void introduce(const Heading& heading);

    /// A line that has the heading's members and `kind`, to be completed and given to `json`.
    JsonObject start(std::string_view kind);
    void json(const JsonObject& line) { write(line.finish()); }

    /// `rest` must be printable already.
    void text(std::string_view kind, std::string_view rest);

    /// False once nothing more can be written, so that a long listing can stop.
    bool is_open() const { return output_.is_open(); }

    /// Flushes, then gives `outcome` or a failure to write. A reader that has gone, as `head`
    /// does, is no error.
    Result<void> finish(const Result<void>& outcome);

private:
    void write(std::string_view line);

    bool is_terminal_;
    bool json_;
    std::function<void(std::string_view)> sink_;
    std::optional<Heading> heading_;
    bool is_heading_new_ = false;
    JsonObject heading_json_;
    /// Headings that the oldest line in the buffer has waited for.
    std::uint32_t waited_ = 0;
    StandardOutput output_;
};

}  // namespace ecsd::debugger
