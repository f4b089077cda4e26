ecsd_program(realm_gateway ecsd::client ecsd_example_realm_schema)
