ecsd_tests(journal_tests ecsd_fake_disk ecsd_test_model)
target_compile_definitions(journal_tests PRIVATE
    ECSD_FORMAT_1_DIR="${CMAKE_CURRENT_SOURCE_DIR}/format_1")
