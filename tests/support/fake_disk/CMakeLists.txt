ecsd_library(ecsd_fake_disk PUBLIC ecsd_journal)
# For random.hpp, which needs nothing else of the test support.
target_include_directories(ecsd_fake_disk PUBLIC ..)
ecsd_effort(ecsd_fake_disk cold)
