#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <ecsd/position.hpp>

#include "support/model/model_reply.hpp"
#include "support/model/model_request.hpp"

// The messages that the model has no part in, as plain structs beside its own.

namespace ecsd::test::watching {

struct Watch {
    std::uint32_t id = 1;
    model::Target target = model::Filter{};
    model::Selection selection;
    bool skip = false;
    bool last_values = false;
    std::uint64_t interval_us = 0;
    std::uint32_t window = 0;
    std::optional<WorldPosition> resume;
    model::Terms order;
    std::int64_t limit = -1;
};

/// A command that reads what a watch is about.
model::Command query_for(const Watch& watch);

/// Only its id and its parameters are sent.
struct Rewatch {
    Watch watch;
};

struct Unwatch {
    std::uint32_t id = 1;
};

struct Migrate {
    std::vector<Component> components;
    model::Names undefine;
};

struct Seek {
    std::uint64_t sequence = 0;
};

struct Step {
    std::int64_t count = 1;
};

struct Snapshot {};

struct Mark {
    std::string label;
    bool keep = false;
};

struct Unmark {
    std::string label;
};

struct Backup {};

struct ReadBackup {
    std::uint32_t file = 0;
};

struct Restore {
    Entity entity;
    std::string moment;
};

struct Handover {
    std::string successor{};
};

struct Recover {
    bool confirm = false;
};

struct Stats {};

struct ReadLog {
    bool follow = false;
};

struct WriteLog {
    std::string text;
};

using Command =
    std::variant<model::Command, Watch, Rewatch, Unwatch, Migrate, Seek, Step, Snapshot, Mark,
                 Unmark, Backup, ReadBackup, Restore, Handover, Recover, Stats, ReadLog, WriteLog>;
using Request = std::vector<Command>;

Frame encode_hello(Id client, std::optional<WorldPosition> seen = {}, const char* token = nullptr);
Frame encode_request(const Request& request, std::uint64_t number = 1, bool retry = false);
Frame encode_taken(std::uint32_t id, std::uint32_t updates);

struct Part {
    wire::WatchEvent event;
    bool names;
    bool ttls;
    /// With those that no row has.
    std::set<std::uint32_t> columns;
    std::vector<model::Row> rows;
    /// One for each row, or none.
    model::Handles causes{};
};

/// All the frames of a `wire::WatchUpdate`.
struct Update {
    std::uint32_t id = 0;
    std::uint64_t sequence = 0;
    bool reset = false;
    std::vector<Component> descriptions;
    std::vector<Part> parts;
    std::optional<Error> error;
    std::size_t frames = 0;
    std::optional<model::Handles> ranking{};

    /// Such as `reset; Entered 0v1 1v1; Changed 2v1`.
    std::string summary() const;
};

Update decode_update(std::span<const Frame> frames);

}  // namespace ecsd::test::watching
