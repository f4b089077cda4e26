ecsd_library(ecsd_test_daemon PRIVATE OpenSSL::Crypto)
target_compile_definitions(ecsd_test_daemon PUBLIC ECSD_PROGRAM="$<TARGET_FILE:ecsd>")
target_compile_definitions(ecsd_test_daemon PRIVATE
    ECSD_TOOLS_DIR="${PROJECT_SOURCE_DIR}/build/tools/bin")
add_dependencies(ecsd_test_daemon ecsd)
ecsd_effort(ecsd_test_daemon cold)
