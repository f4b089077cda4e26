#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "component_cache.hpp"

namespace ecsd::detail {

/// What a command's results must hold.
enum class Answer : std::uint8_t {
    count,
    rows,
    /// Rows that become handles or a single value, and so never go to a `ChunkSink`.
    kept_rows,
    descriptions,
    digest,
    statistics,
    log_lines,
};

/// One of the user's commands.
struct PlannedCommand {
    Answer answer = Answer::count;
    bool skips = false;
    /// For rows: the columns that were asked for. The first `required` are in every row.
    std::vector<SharedComponent> columns;
    std::size_t required = 0;
    bool others = false;
};

/// One command on the wire: all of a user's command, or as much as fitted in a frame.
struct Piece {
    std::uint32_t command = 0;
    /// How many of the command's targets earlier pieces took.
    std::size_t first_target = 0;
    /// Absent where the server picks the targets.
    std::optional<std::size_t> targets;
};

/// What was asked, against which a reply is checked and put back together.
struct RequestPlan {
    std::vector<PlannedCommand> commands;
    std::vector<Piece> pieces;
};

}  // namespace ecsd::detail
