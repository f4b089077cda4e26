ecsd_tests(log_tests ecsd_log)
