#pragma once

#include <string>

#include <protocol_generated.h>

#include "access/rights.hpp"
#include "types/catalog.hpp"

namespace ecsd::test {

/// Says what a message holds that its token may not read: a column, a description, a name, a
/// cascade's cause or the hash. Empty if it has none. An id that `catalog` lacks passes.
std::string leak_in(const wire::Message& message, const access::Rights& rights,
                    const Catalog& catalog);

/// A token for the rights of this name. It has the form that is never taken for a guess.
std::string secret_of(const std::string& name);

}  // namespace ecsd::test
