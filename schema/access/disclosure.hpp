#pragma once

#include <ecsd/error.hpp>
#include <ecsd/position.hpp>

#include "access/rights.hpp"

// What a token is shown of things that are no components.
namespace ecsd::access {

/// A client only claims its id, and one that wrote under another's would spoil that one's retries.
/// So a token that could is shown the first half, which still tells clients apart.
Id client_id_shown_to(const Rights& rights, Id id);

/// An error about a damaged record may quote anything that the record holds.
Error error_shown_to(const Rights& rights, const Error& error);

}  // namespace ecsd::access
