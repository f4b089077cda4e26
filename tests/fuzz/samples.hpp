#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/rig.hpp"
#include "fuzz/target.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/model/model_player.hpp"
#include "types/catalog.hpp"

// What the seeds are made from.

namespace ecsd::fuzz {

/// A small world with every kind of component, field and document.
struct SampleWorld {
    /// A data directory that ends in a snapshot, and so loads quickly.
    test::Files files;
    std::vector<Component> descriptions;
    Catalog catalog;
    /// All but the richest components, which the model does not know.
    model::World model;
    /// A value of each of those, as `NAME=JSON`.
    Inputs rich_values;
};

const SampleWorld& sample_world();

/// Sends random requests, with a tick before each.
void play_requests(Rig& rig, model::Player& player, int count);

/// One frame, from the JSON of its commands.
std::string request_of(std::string_view commands, std::string_view more = {});

/// A request that converts, renames and drops parts of the sample components.
std::string sample_migration();

/// What clients might say to the sample world, using every command. A Hello begins a connection.
Inputs sample_conversations();

}  // namespace ecsd::fuzz
