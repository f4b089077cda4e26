add_subdirectory(wire)

ecsd_tests(end_to_end_tests ecsd_test_daemon ecsd_test_wire ecsd_test_model ecsd_memory OpenSSL::SSL)
add_dependencies(end_to_end_tests ecsctl)
