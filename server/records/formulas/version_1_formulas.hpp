#pragma once

#include "query/vocabulary.hpp"
#include "records/bytes.hpp"

// Format version 1 has one stored form for conditions and another for assignments. These read them
// as typed trees, which are still to be checked against a catalog.

namespace ecsd::records {

query::Expression read_version_1_condition(ByteReader& in);
query::Expression read_version_1_assignments(ByteReader& in);

}  // namespace ecsd::records
