#pragma once

#include <variant>

#include <ecsd/result.hpp>

#include "commands/context.hpp"

namespace ecsd::commands {

/// A command that is about the server and not the world. It is never null.
using HostCommand = std::variant<const wire::Stats*, const wire::ReadLog*, const wire::WriteLog*,
                                 const wire::Watch*, const wire::Unwatch*, const wire::Rewatch*>;

/// Runs those commands. They may still be refused with the rest of the request, so any effect must
/// wait for the outcome.
class Host {
public:
    virtual ~Host() = default;

    virtual Result<void> run(Context& context, HostCommand command) = 0;
};

}  // namespace ecsd::commands
