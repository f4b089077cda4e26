add_subdirectory(world)
add_subdirectory(commands)
add_subdirectory(watch)
add_subdirectory(log)
add_subdirectory(journal)
add_subdirectory(replay)
add_subdirectory(net)

ecsd_program(ecsd ecsd_net ecsd_replay ecsd_inspect CLI11::CLI11)
