ecsd_library(ecsd_fake_disk PUBLIC ecsd_journal)
ecsd_effort(ecsd_fake_disk cold)
