#pragma once

#include <ecsd/result.hpp>

namespace ecsd {

/// Tells systemd that the server is ready, if NOTIFY_SOCKET shows that it waits to hear so.
Result<void> announce_readiness();

}  // namespace ecsd
