pytest_plugins = ["suite_fixtures"]
