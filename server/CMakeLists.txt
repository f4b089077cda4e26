add_subdirectory(world)
add_subdirectory(commands)
add_subdirectory(log)
add_subdirectory(net)

ecsd_program(ecsd ecsd_net CLI11::CLI11)
