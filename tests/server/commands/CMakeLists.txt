ecsd_tests(commands_tests ecsd_commands ecsd_test_model PkgConfig::xxhash)
