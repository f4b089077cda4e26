ecsd_library(ecsd_journal PUBLIC ecsd_commands ecsd_log
             PRIVATE PkgConfig::xxhash PkgConfig::zstd Threads::Threads)
