# From --listen flags to listening sockets, for the daemon and for ecsctl.
ecsd_library(ecsd_listening PUBLIC ecsd_wire PRIVATE ecsd_asio)
ecsd_effort(ecsd_listening cold)
