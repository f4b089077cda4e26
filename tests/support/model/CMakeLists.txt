ecsd_library(ecsd_test_model PUBLIC ecsd_schema)
# For random.hpp, which needs nothing else of the test support.
target_include_directories(ecsd_test_model PUBLIC ..)
ecsd_effort(ecsd_test_model cold)
