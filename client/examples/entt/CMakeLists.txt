ecsd_program(ecsd_example_entt ecsd::client ecsd_example_game EnTT::EnTT)
