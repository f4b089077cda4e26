ecsd_program(ecsd_example_move ecsd::client ecsd_example_game)
