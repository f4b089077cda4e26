#pragma once

#include <ecsd/history.hpp>

#include "cpp/connection/connection.hpp"

namespace ecsd::detail {

/// Begins a backup and passes all of its files to `sink`, with several pieces on their way at once.
Result<Backup> read_backup(Connection& connection, const BackupSink& sink);

}  // namespace ecsd::detail
