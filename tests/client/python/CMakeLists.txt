function(add_python_test name python)
    add_test(NAME ${name} COMMAND ${python} -B -m pytest -q -p no:cacheprovider ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COST 30)
endfunction()

# The package is the same in every build, so it is tested once, against the quickest daemon.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    # Debian's modules belong to its own Python, which may not be first on the path.
    find_program(ECSD_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_python_test(python ${ECSD_PYTHON})

    # `./dev setup` installs it. Each major release of NumPy and pandas converts values differently.
    set(newest ${PROJECT_SOURCE_DIR}/build/conda/python/bin/python)
    if(EXISTS ${newest})
        add_python_test(python_newest ${newest} --ignore test_access.py --ignore test_package.py)
    endif()
endif()
