#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ecsd/result.hpp>

// The debugger's commands that answer a question about a data directory. They only read it, so
// they work beside a running server. Answers go to standard output as they are found, and warnings
// to standard error. If the output's reader goes away, they stop and report no error.
//
// A moment is a sequence number, a mark's label or a time. An entity is a handle or a name.

namespace ecsd::debugger {

/// What all four commands take.
struct Source {
    std::string directory;
    /// --json: print JSON Lines on a terminal too.
    bool json = false;
};

/// Both bounds are inclusive.
struct Range {
    /// --since MOMENT: start at this request, mark or time. By default, at the oldest that is kept.
    std::optional<std::string> since;
    /// --until MOMENT: end at this request, mark or time. By default, at the newest.
    std::optional<std::string> until;
};

/// ecsd journal DIR: list requests with their commands, starts of the server, and marks.
struct JournalOptions {
    Source source;
    Range range;
    /// --client NAME|ID|ADDRESS: only this client's requests and marks.
    std::optional<std::string> client;
    /// --entity ENTITY: only this entity's part of each command.
    std::optional<std::string> entity;
    /// --component COMPONENT: only what defines, writes or removes this component.
    std::optional<std::string> component;
};

/// ecsd history DIR ENTITY [COMPONENT]: list an entity's changes, with old and new values.
struct HistoryOptions {
    Source source;
    Range range;
    std::string entity;
    std::optional<std::string> component;
};

/// ecsd diff DIR FROM TO: show what differs between two moments, given in either order.
struct DiffOptions {
    Source source;
    std::string from;
    std::string to;
};

/// ecsd find DIR [ENTITY]: find the first request after which an entity matched a query.
struct FindOptions {
    Source source;
    Range range;
    /// --with A,B: the entity has all of these components. Each string may hold commas.
    std::vector<std::string> with;
    /// --without C,D: it has none of these.
    std::vector<std::string> without;
    /// --where EXPRESSION: its fields meet this condition, such as 'Health.hp < 10'.
    std::optional<std::string> where;
    /// --param NAME=VALUE: what `$NAME` stands for in that.
    std::vector<std::string> parameters;
    /// Only this entity counts.
    std::optional<std::string> entity;
};

// Bad usage or input is an `invalid_argument` error, for exit status 2. Any other error is for
// status 1.

Result<void> run_journal(const JournalOptions& options);
Result<void> run_history(const HistoryOptions& options);
Result<void> run_diff(const DiffOptions& options);

/// False, for status 1, if nothing matched. It has then said so on standard error.
Result<bool> run_find(const FindOptions& options);

}  // namespace ecsd::debugger
