#pragma once

#include <cstdint>

#include <ecsd/client.hpp>

#include "cli/import/input_file.hpp"
#include "cli/import/references.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// Spawns a file's entities in one request, and returns how many there were. An error ends with
/// what became of the import. Just before the request can commit, it calls `ignore_interruptions`.
Result<std::uint64_t> import_entities(InputFile& input, Dangling dangling, const Catalog& catalog,
                                      Client& client);

/// Ends an error's message with `Nothing was imported.`
Error nothing_imported(Error error);

}  // namespace ecsd::cli
