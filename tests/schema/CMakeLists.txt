ecsd_flatc(ecsd_sample_document SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/sample_document.fbs
           OPTIONS --scoped-enums)

ecsd_tests(schema_tests ecsd_json ecsd_test_model ecsd_sample_document)

add_subdirectory(history)
add_subdirectory(json)
add_subdirectory(listening)
add_subdirectory(peer)
add_subdirectory(schema_file)
add_subdirectory(sheet)
add_subdirectory(tokens)
