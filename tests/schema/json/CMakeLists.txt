ecsd_tests(json_tests ecsd_json)
