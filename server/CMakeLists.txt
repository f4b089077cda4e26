add_subdirectory(world)
add_subdirectory(commands)
add_subdirectory(log)
add_subdirectory(net)
