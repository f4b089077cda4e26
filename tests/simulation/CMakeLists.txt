ecsd_tests(simulation ecsd_net ecsd_replay ecsd_fake_disk ecsd_fake_etcd ecsd_test_watch_model)
# The target's name is its CTest label, and also that of this folder in the build tree.
set_target_properties(simulation PROPERTIES OUTPUT_NAME simulation_tests)
