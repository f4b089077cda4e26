#pragma once

#include <cstdint>
#include <string>

#include <ecsd/client.hpp>

#include "cli/import/input_file.hpp"
#include "cli/import/plan_builder.hpp"
#include "cli/import/references.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

struct ImportOptions {
    FileReader reader;
    PlanOptions plan{};
    Dangling dangling = Dangling::refuse;
    /// The file's names serve only its references, and are given to no entity.
    bool is_copy = false;
    /// For the first entity of a copy.
    std::string name{};
};

struct Imported {
    std::uint64_t count = 0;
    /// What the file's first entity became. Null if it has none.
    Entity first{};
};

/// Spawns a file's entities in one request. Just before that can commit, it calls
/// `ignore_interruptions`.
Result<Imported> import_entities(InputFile& input, const ImportOptions& options,
                                 const Catalog& catalog, Client& client);

}  // namespace ecsd::cli
