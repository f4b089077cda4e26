ecsd_program(realm_mover ecsd::client)
