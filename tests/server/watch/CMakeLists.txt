ecsd_tests(watch_tests ecsd_net ecsd_asio ecsd_replay ecsd_fake_disk ecsd_test_watch_model)
# For service_fixture.hpp.
target_include_directories(watch_tests PRIVATE ../net)
