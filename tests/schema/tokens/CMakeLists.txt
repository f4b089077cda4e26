ecsd_tests(tokens_tests ecsd_tokens)
