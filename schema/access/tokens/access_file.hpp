#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <ecsd/result.hpp>

#include "access/tokens/token_list.hpp"

namespace ecsd::access {

/// It waits for no lock, and refuses anything but a regular file, since a pipe could block it.
Result<TokenList> read_access_file(const std::string& path);

enum class IfMissing : std::uint8_t { fail, create };

/// Replaces the file in one step, so a reader or a crash finds all of the change or none. It waits
/// for any other change to finish, follows links, and keeps the file's owner and permissions. A
/// new file is private to its owner.
Result<void> change_access_file(const std::string& path, IfMissing if_missing,
                                const std::function<Result<void>(TokenList&)>& change);

}  // namespace ecsd::access
