add_subdirectory(drivers/cpp)

ecsd_pytest(conformance 20)
if(TARGET conformance)
    add_dependencies(conformance ecsd_conformance_driver)
endif()
