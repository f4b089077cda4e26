#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/error.hpp>

#include "support/model/model_scalar.hpp"
#include "wire/frame.hpp"

namespace ecsd::model {

using Bytes = std::vector<std::uint8_t>;

/// One entity's components, by id. A tag's bytes are empty.
using Values = std::map<std::uint32_t, Bytes>;

struct Row {
    Entity entity;
    std::string name;
    Values values;
    /// The lengths of its array rings, by id.
    std::map<std::uint32_t, std::uint32_t> capacities;
    /// In a world only: microseconds of world time, or 0 for none.
    std::int64_t deadline = 0;
    /// In a reply only: the time left, and the whole sizes of collections that a range has cut.
    std::int64_t ttl_us = -1;
    std::map<std::uint32_t, std::uint32_t> sizes;

    friend bool operator==(const Row&, const Row&) = default;
};

/// In a prediction only: a target was skipped for several causes, and a server may name any.
inline constexpr ErrorCode any_cause = ErrorCode::unknown;

struct Skip {
    Entity entity;
    std::uint32_t index = 0;
    ErrorCode code = ErrorCode::unknown;

    friend bool operator==(const Skip&, const Skip&) = default;
};

/// A key or an aggregate, with a value for each group.
struct GroupColumn {
    std::string name;
    FieldType type = FieldType::boolean;
    bool is_text = false;
    /// The name of its enum, if it has one.
    std::string enumeration;
    std::vector<Scalar> values;
    /// In a prediction only: how far from each value an answer may be.
    std::vector<long double> margins;
};

struct Explanation {
    std::vector<std::string> steps;
    std::uint64_t visited = 0;
    std::uint64_t matched = 0;

    /// The step that names an index. Empty if none does.
    std::string index_step() const;
};

/// All the parts of one command's result, joined.
struct Answer {
    std::uint64_t count = 0;
    std::vector<Row> rows;
    std::vector<Skip> skipped;
    std::vector<Component> descriptions;
    std::string hash;
    std::vector<GroupColumn> groups;
    std::optional<Explanation> explanation;

    std::vector<Entity> entities() const;
};

struct Reply {
    std::uint64_t number = 0;
    std::uint64_t sequence = 0;
    std::optional<Error> error;
    /// One for each command, unless there is an error.
    std::vector<Answer> answers;
    /// In a prediction only: other faults of the refused command, which a server may meet first.
    std::set<ErrorCode> other_faults;
    /// Commands that only read then have empty answers, and none after the last that writes.
    bool recalled = false;
};

/// Takes all the frames of one reply. Throws `std::runtime_error` if they break the protocol.
Reply decode(std::span<const Frame> frames);

}  // namespace ecsd::model
