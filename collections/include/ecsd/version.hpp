#pragma once

// The release that these headers belong to. The build takes its version from here.
#define ECSD_VERSION_MAJOR 1
#define ECSD_VERSION_MINOR 1
#define ECSD_VERSION_PATCH 0
