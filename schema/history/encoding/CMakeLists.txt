# The server's half of ecsd_history: events into frames.
ecsd_library(ecsd_history_encoding PUBLIC ecsd_history)
