ecsd_tests(rights_tests ecsd_net ecsd_fake_disk ecsd_test_watch_model)
target_sources(rights_tests PRIVATE ../journal/test_server.cpp)
