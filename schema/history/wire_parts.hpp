#pragma once

#include <optional>

#include <protocol_generated.h>

#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>

#include "types/parameters.hpp"
#include "wire/wire_lists.hpp"

// Pieces that both searches and events have.

namespace ecsd::events {

using Builder = flatbuffers::FlatBufferBuilder;

inline auto encode_parameter_list(Builder& builder, const Parameters& parameters) {
    return encode_list(builder, parameters,
                       [&](const Parameter& one) { return encode_parameter(builder, one); });
}

/// A position that may be absent, as a table's field takes it.
class WirePosition {
public:
    explicit WirePosition(const std::optional<WorldPosition>& position) {
        if (position) {
            struct_.emplace(position->epoch, number(position->sequence));
        }
    }

    const wire::Position* get() const { return struct_ ? &*struct_ : nullptr; }

private:
    std::optional<wire::Position> struct_;
};

inline std::optional<WorldPosition> decode_position(const wire::Position* position) {
    if (position == nullptr) {
        return std::nullopt;
    }
    return WorldPosition{position->epoch(), Sequence{position->sequence()}};
}

}  // namespace ecsd::events
