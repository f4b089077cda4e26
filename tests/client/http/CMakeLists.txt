ecsd_tests(http_tests ecsd_http)
