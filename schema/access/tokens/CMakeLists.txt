# Which token has which rights: the access file, and the pace at which tokens may be guessed.
ecsd_library(ecsd_tokens PUBLIC ecsd_access PRIVATE ecsd_json OpenSSL::Crypto)
ecsd_effort(ecsd_tokens cold)
