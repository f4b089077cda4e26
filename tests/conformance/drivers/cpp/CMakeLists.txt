ecsd_flatc(ecsd_conformance_schema SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/../../suite.fbs
    ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs)
ecsd_program(ecsd_conformance_driver ecsd::client ecsd_conformance_schema
    nlohmann_json::nlohmann_json)
ecsd_effort(ecsd_conformance_driver test)
