#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <ecsd/chunk.hpp>
#include <ecsd/column.hpp>
#include <ecsd/log_lines.hpp>
#include <ecsd/migration.hpp>
#include <ecsd/numbers.hpp>
#include <ecsd/target.hpp>
#include <ecsd/watch.hpp>

// A command's arguments on their way from the templates to the encoder. They refer to the
// caller's, and last only for the call.

namespace ecsd::detail {

struct Define {
    std::span<const Component> components;
};

struct Migrate {
    std::span<const Component> components;
    const MigrateOptions& options;
};

struct Describe {
    const Names& names;
    /// The library asks for itself, and the program will not see the answer.
    bool is_internal = false;
};

struct Spawn {
    std::size_t count;
    const Columns& columns;
    const Names& names;
    const Ttls& ttls;
    const ComponentKey* from_template = nullptr;
};

struct Despawn {
    const Target& target;
    IfUnable if_unable;
};

struct Set {
    const Target& target;
    const Columns& columns;
    IfUnable if_unable;
};

/// Sets some of the columns that a read returned.
struct WriteBack {
    struct Source {
        ComponentKey component;
        std::size_t column;
    };

    std::span<const Chunk> chunks;
    std::span<const Source> sources;
    IfUnable if_unable;
};

struct Update {
    const Target& target;
    std::string_view assignments;
    std::span<const Parameter> parameters;
    IfUnable if_unable;
};

struct Remove {
    const Target& target;
    std::span<const ComponentKey> components;
    IfUnable if_unable;
};

struct Rename {
    const Target& target;
    const Names& names;
    IfUnable if_unable;
};

struct SetTtl {
    const Target& target;
    const Ttls& ttls;
    IfUnable if_unable;
};

struct Push {
    const Target& target;
    const Column& column;
    PushOptions options;
};

struct Pop {
    const Target& target;
    const ComponentKey& collection;
    PopOptions options;
};

struct Trim {
    const Target& target;
    const ComponentKey& collection;
    const Numbers& lengths;
    IfUnable if_unable;
};

struct SetAt {
    const Target& target;
    const Column& column;
    const Numbers& indexes;
    IfUnable if_unable;
};

struct Insert {
    const Target& target;
    const Column& column;
    const Numbers& indexes;
    IfUnable if_unable;
};

struct EraseAt {
    const Target& target;
    const ComponentKey& collection;
    const Numbers& indexes;
    IfUnable if_unable;
};

struct EraseValue {
    const Target& target;
    const Column& column;
    IfUnable if_unable;
};

struct Get {
    const Target& target;
    const Selection& selection;
    IfUnable if_unable;
    /// The result is one entity's values, and not rows.
    bool single = false;
    bool dependents = false;
};

struct Query {
    const Filter& filter;
    /// Null to count.
    const Selection* selection;
    const QueryOptions& options;
    bool explain = false;
};

struct AggregateQuery {
    const Filter& filter;
    std::span<const std::string> aggregates;
    std::span<const std::string> by;
    bool explain = false;
};

struct Expect {
    const Target& target;
    const Filter& filter;
};

struct ExpectValues {
    const Target& target;
    const Columns& columns;
    std::span<const ElementRange> ranges;
};

struct ExpectNames {
    const Target& target;
    const Names& names;
};

struct ExpectCount {
    const Filter& filter;
    CountRange range;
};

struct Hash {};

struct Stats {};

struct WriteLog {
    LogLevel level;
    std::string_view text;
};

struct StartWatch {
    std::uint32_t id;
    std::uint32_t window;
    const Target& target;
    const Selection& selection;
    const WatchOptions& options;
};

struct Rewatch {
    std::uint32_t id;
    std::span<const Parameter> parameters;
};

struct Snapshot {};

struct Mark {
    std::string_view label;
    bool keep;
};

struct Unmark {
    std::string_view label;
};

struct Restore {
    Entity entity;
    std::string_view name;
    std::string_view moment;
    bool take_back;
    bool dry_run;
};

struct Handover {
    std::string_view successor;
};

struct Recover {
    bool allow_loss;
};

struct BeginBackup {};

struct ReadBackup {
    std::uint32_t file;
    std::uint64_t offset;
};

struct Seek {
    std::string_view moment;
};

struct Step {
    std::int64_t count;
};

/// Each must be its request's only command.
using HistoryAction = std::variant<Snapshot, Mark, BeginBackup, ReadBackup, Seek, Step, Unmark,
                                   Restore, Handover, Recover>;

using CollectionEdit = std::variant<Push, Pop, Trim, SetAt, Insert, EraseAt, EraseValue>;

using Action = std::variant<Define, Migrate, Describe, Spawn, Despawn, Set, WriteBack, Update,
                            Remove, Rename, SetTtl, CollectionEdit, Get, Query, AggregateQuery,
                            Expect, ExpectValues, ExpectNames, ExpectCount, Hash, Stats, LogQuery,
                            WriteLog, StartWatch, Rewatch, HistoryAction>;

}  // namespace ecsd::detail
