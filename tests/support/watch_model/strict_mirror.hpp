#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::watching {

using Rows = std::map<Entity, model::Row>;

Rows by_entity(const std::vector<model::Row>& rows);

/// What a watch has said so far. An update that makes no sense after the last fails the test.
struct StrictMirror {
    void apply(const Update& update);

    Rows rows;
    /// Nothing unless the watch has an order.
    std::optional<model::Handles> ranking;
    /// By id.
    std::map<std::uint32_t, Component> descriptions;
    /// Nothing before the first update.
    std::optional<std::uint64_t> sequence;
};

}  // namespace ecsd::test::watching
