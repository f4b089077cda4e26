#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <ecsd/log_lines.hpp>
#include <ecsd/small_list.hpp>

#include "base/protocol_limits.hpp"
#include "cpp/layouts/component_cache.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {

/// What a command's results must hold.
enum class Answer : std::uint8_t {
    count,
    rows,
    /// Rows that become handles or a single value, or were popped, and so never go to a
    /// `ChunkSink`.
    kept_rows,
    groups,
    /// The rows or groups that come before it are dropped.
    explanation,
    descriptions,
    migration,
    digest,
    statistics,
    log_lines,
    moment,
    files,
    bytes,
    restoration,
    succession,
};

/// What may be done with a request whose reply was lost.
enum class Repeat : std::uint8_t {
    /// It can simply run again.
    freely,
    /// It writes, and the server knows whether it has.
    by_receipt,
    /// It has an effect that leaves no receipt.
    never,
};

/// A column that a command asked for.
struct PlannedColumn {
    SharedComponent component;
    /// It holds documents for a typed read, which `verify` checks or, if that is null, their
    /// description does.
    bool verifies = false;
    VerifyTable verify = nullptr;
};

PlannedColumn plan_column(const ComponentKey& key, const SharedComponent& component);

/// One of the user's commands.
struct PlannedCommand {
    Answer answer = Answer::count;
    /// The server keeps its results for a retry.
    bool writes = false;
    /// It has no result but that it passed.
    bool expects = false;
    bool skips = false;
    /// Descriptions from before it may be out of date.
    bool defines = false;
    /// The program does not see its result.
    bool is_internal = false;
    /// For rows: the columns that were asked for. The first `required` are in every row.
    std::vector<PlannedColumn> columns;
    std::size_t required = 0;
    bool others = false;
    /// There may be more rows than targets, or fewer if a target repeats.
    bool adds_dependents = false;
    /// For log lines: the least level that is followed from now on.
    std::optional<LogLevel> follows;
    std::optional<std::uint32_t> starts_watch;
    std::optional<std::uint32_t> rewatches;
};

/// One command on the wire: all of a user's command, or as much as fitted in a frame.
struct Piece {
    std::uint32_t command = 0;
    /// How many of the command's targets earlier pieces took.
    std::size_t first_target = 0;
    /// Absent where the server picks the targets.
    std::optional<std::size_t> targets;
    /// It pushes elements that an earlier piece left out, and that piece has the result.
    bool continues = false;
};

/// What was asked, against which a reply is checked and put back together.
struct RequestPlan {
    SmallList<PlannedCommand, 2> commands;
    SmallList<Piece, 2> pieces;
    Repeat repeat = Repeat::freely;
    /// What the server must have.
    Features features;

    void need(std::string_view feature) {
        if (std::ranges::count(features, feature) == 0) {
            features.push_back(feature);
        }
    }

    bool has_effect() const { return repeat == Repeat::by_receipt || repeat == Repeat::never; }
};

}  // namespace ecsd::detail
