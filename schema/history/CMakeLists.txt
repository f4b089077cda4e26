# Searches of history and their events, on the wire.
ecsd_library(ecsd_history PUBLIC ecsd_types)
