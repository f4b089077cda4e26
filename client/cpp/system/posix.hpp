#pragma once

namespace ecsd::detail::os {

// What posix.cpp needs to know of Linux or macOS.

extern const int send_flags;
/// TCP's option for the silence before the first probe.
extern const int idle_option;

}  // namespace ecsd::detail::os
