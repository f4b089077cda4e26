# Written from docs/reference/protocol.md. It shares only the generated code with the server.
ecsd_library(ecsd_test_wire PRIVATE ecsd_protocol)
ecsd_effort(ecsd_test_wire cold)
