#pragma once

namespace ecsd::cli {

/// From now on SIGINT and SIGTERM say that nothing was imported, and end the process as they
/// usually would. That closes the connection, and so discards a staged request.
void announce_interruptions();

/// From now on they are ignored: the request may commit, and only its reply can say.
void ignore_interruptions();

}  // namespace ecsd::cli
