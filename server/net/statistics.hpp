#pragma once

#include "context.hpp"
#include "service.hpp"

namespace ecsd::net {

/// Answers a Stats command.
void write_statistics(const Service& service, commands::Context& context);

}  // namespace ecsd::net
