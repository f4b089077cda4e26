#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/error.hpp>

#include "frame.hpp"
#include "model_where.hpp"

namespace ecsd::model {

struct Row {
    Entity entity;
    std::string name;
    Values values;

    friend bool operator==(const Row&, const Row&) = default;
};

struct Skip {
    Entity entity;
    std::uint32_t index = 0;
    ErrorCode code = ErrorCode::unknown;

    friend bool operator==(const Skip&, const Skip&) = default;
};

/// All the parts of one command's result, joined.
struct Answer {
    std::uint64_t count = 0;
    std::vector<Row> rows;
    std::vector<Skip> skipped;
    std::vector<Component> descriptions;
    std::string hash;

    std::vector<Entity> entities() const;
};

struct Reply {
    std::uint64_t number = 0;
    std::uint64_t sequence = 0;
    std::optional<Error> error;
    /// One for each command, unless there is an error.
    std::vector<Answer> answers;
};

/// Takes all the frames of one reply. Throws `std::runtime_error` if they break the protocol.
Reply decode(std::span<const Frame> frames);

}  // namespace ecsd::model
