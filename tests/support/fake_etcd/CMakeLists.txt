ecsd_library(ecsd_fake_etcd PUBLIC ecsd_etcd)
ecsd_effort(ecsd_fake_etcd cold)
