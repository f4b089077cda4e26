# Frames, addresses and tokens.
ecsd_library(ecsd_wire PUBLIC ecsd_base ecsd_protocol PRIVATE OpenSSL::SSL)
