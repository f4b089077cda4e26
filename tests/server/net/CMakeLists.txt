ecsd_tests(net_tests ecsd_net ecsd_test_wire)
