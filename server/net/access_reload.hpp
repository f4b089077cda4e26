#pragma once

#include "net/service.hpp"

namespace ecsd::net {

/// Reads the service's access file again, and logs the outcome. It ends each session that has lost
/// a right; the others keep the rights that they were admitted with. A bad file changes nothing.
void reload_access(Service& service);

}  // namespace ecsd::net
