# Written from docs/protocol.md, and shares nothing with the server but the generated code.
ecsd_library(ecsd_test_wire PRIVATE ecsd_protocol)
ecsd_effort(ecsd_test_wire cold)
