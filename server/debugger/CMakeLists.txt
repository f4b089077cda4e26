ecsd_library(ecsd_debugger PUBLIC ecsd_replay ecsd_history
    PRIVATE ecsd_history_encoding ecsd_history_printing)
ecsd_effort(ecsd_debugger cold)
