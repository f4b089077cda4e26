#pragma once

#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "json/value_reader.hpp"
#include "types/catalog.hpp"

// What the names of components and entities mean on a server.
namespace ecsd::cli {

/// From all of a server's descriptions, so that ids and short names are the server's.
Result<Catalog> catalog_of(const std::vector<Component>& descriptions);

Result<Catalog> fetch_catalog(Client& client);

/// An ENTITY operand: a handle, or a name that the server looks up. It views `text`.
Result<Target> parse_target(std::string_view text);

/// A name in a handle field is looked up at once, and `batch` is made to expect that the entity is
/// still alive. `own_name` stands for the first entity that the batch spawns.
ValueReader::Resolver name_resolver(Client& client, Batch& batch, std::string_view own_name = {});

}  // namespace ecsd::cli
