ecsd_library(ecsd_test_daemon PRIVATE OpenSSL::Crypto)
target_compile_definitions(ecsd_test_daemon PUBLIC ECSD_PROGRAM="$<TARGET_FILE:ecsd>")
add_dependencies(ecsd_test_daemon ecsd)
ecsd_effort(ecsd_test_daemon cold)
