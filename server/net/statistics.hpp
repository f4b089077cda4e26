#pragma once

#include "commands/context.hpp"
#include "net/service.hpp"

namespace ecsd::net {

/// Answers a Stats command.
void write_statistics(const Service& service, commands::Context& context);

}  // namespace ecsd::net
