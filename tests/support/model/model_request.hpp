#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <ecsd/parameter.hpp>

#include "support/model/model_expression.hpp"
#include "support/model/model_reply.hpp"
#include "wire/frame.hpp"

// The commands of protocol.fbs as plain structs. They are encoded as they are, right or wrong.

namespace ecsd::model {

struct Ref {
    Ref(std::uint32_t component_id = 0, std::uint32_t component_revision = 1)
        : id(component_id), revision(component_revision) {}

    std::uint32_t id;
    std::uint32_t revision;
};

using Refs = std::vector<Ref>;
using Handles = std::vector<Entity>;
using Names = std::vector<std::string>;
/// One for each target, or one for all.
using Numbers = std::vector<std::int64_t>;

struct Filter {
    Refs all_of;
    Refs none_of;
    std::string condition;
    /// What `condition` means. Only the model needs it.
    std::shared_ptr<const Expression> meaning;
    /// Those of all of a command's texts are sent together.
    Parameters parameters;
};

struct SpawnRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

using Target = std::variant<Handles, Names, SpawnRange, Filter>;

struct Column {
    Ref component;
    Bytes data;
    std::string field;
    bool uniform = false;
    std::vector<std::uint32_t> offsets;
    std::vector<std::uint32_t> capacities;
};

struct ElementRange {
    Ref component;
    std::int64_t first = 0;
    std::int64_t count = -1;
};

struct Selection {
    Refs components;
    Refs optional;
    bool others = false;
    bool names = false;
    bool ttls = false;
    std::vector<ElementRange> ranges;
};

struct Define {
    std::vector<Component> components;
};

/// Of a component that is defined. The model knows only those that change nothing but its rules.
struct Migrate {
    Component component;
    bool allow_loss = false;
    bool dry_run = false;
};

struct Describe {
    Names names;
};

struct Spawn {
    std::uint32_t count = 0;
    std::vector<Column> columns;
    std::optional<Names> names;
    std::optional<Ref> from_template;
    Numbers ttls_us;
};

struct Despawn {
    Target target;
    bool skip = false;
};

struct Set {
    Target target;
    std::vector<Column> columns;
    bool skip = false;
};

struct Remove {
    Target target;
    Refs components;
    bool skip = false;
};

struct Rename {
    Target target;
    Names names;
    bool skip = false;
};

struct Get {
    Target target;
    Selection selection;
    bool skip = false;
    bool dependents = false;
};

struct Query {
    Filter filter;
    std::optional<Selection> selection;
    std::uint64_t offset = 0;
    std::int64_t limit = -1;
    Terms order;
    bool explain = false;
};

struct Expect {
    Target target;
    Filter filter;
    std::vector<Column> columns;
    std::vector<ElementRange> ranges;
    std::optional<Names> names;
};

struct ExpectCount {
    Filter filter;
    std::uint64_t at_least = 0;
    std::int64_t at_most = -1;
};

struct Hash {};

struct SetTtl {
    Target target;
    Numbers ttls_us;
    bool skip = false;
};

struct Push {
    Target target;
    Column column;
    std::int64_t keep = -1;
    bool skip = false;
};

struct Pop {
    Target target;
    Ref component;
    std::uint32_t count = 1;
    bool newest = false;
    bool skip = false;
};

struct Trim {
    Target target;
    Ref component;
    Numbers lengths;
    bool skip = false;
};

struct SetAt {
    Target target;
    Column column;
    Numbers indexes;
    bool skip = false;
};

struct Insert {
    Target target;
    Column column;
    Numbers indexes;
    bool skip = false;
};

struct EraseAt {
    Target target;
    Ref component;
    Numbers indexes;
    bool skip = false;
};

struct EraseValue {
    Target target;
    Column column;
    bool skip = false;
};

struct Update {
    Target target;
    std::string assignments;
    /// What `assignments` means, or nothing if it is wrong. Only the model needs it.
    std::vector<Statement> meaning;
    bool skip = false;
    Parameters parameters;
};

struct Aggregate {
    Filter filter;
    Terms by;
    Terms aggregates;
    bool explain = false;
};

using Command = std::variant<Define, Describe, Spawn, Despawn, Set, Remove, Rename, Get, Query,
                             Expect, ExpectCount, Hash, SetTtl, Push, Pop, Trim, SetAt, EraseAt,
                             EraseValue, Update, Insert, Aggregate, Migrate>;
using Request = std::vector<Command>;

/// At least one frame, each with at most `commands_per_frame` commands. Unless it
/// `allows_samples`, the request has the journal keep all that it writes.
std::vector<Frame> encode(std::span<const Command> request, std::uint64_t number,
                          std::size_t commands_per_frame = SIZE_MAX, bool retry = false,
                          bool allows_samples = false);

/// A column with the same value for every entity.
inline Column uniform(Ref component, Bytes value) {
    return {.component = component, .data = std::move(value), .uniform = true};
}

/// A column of text, collections or documents, with a value for each entity.
Column column_of(Ref component, const std::vector<Bytes>& values);

inline Bytes utf8(std::string_view text) {
    return {text.begin(), text.end()};
}

/// The bytes of values, end to end, for a column.
template <class... T>
Bytes bytes_of(const T&... values) {
    Bytes bytes;
    (bytes.insert(bytes.end(), reinterpret_cast<const std::uint8_t*>(&values),
                  reinterpret_cast<const std::uint8_t*>(&values + 1)),
     ...);
    return bytes;
}

}  // namespace ecsd::model
