#pragma once

#include <string>

namespace ecsd {

/// The first of this thread's OpenSSL errors, all of which it clears.
std::string take_tls_reason();

}  // namespace ecsd
