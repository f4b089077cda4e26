#pragma once

#include <string>

#include "schema_file/rehearsal.hpp"
#include "schema_file/schema_reader.hpp"

namespace ecsd::test {

inline Catalog world_of(const Result<std::vector<cli::Declaration>>& declarations) {
    return cli::rehearse({}, declarations.value()).value().catalog;
}

inline Catalog rich_world() {
    return world_of(cli::read_schema(TEST_SCHEMAS_DIR "/rich.fbs"));
}

}  // namespace ecsd::test
