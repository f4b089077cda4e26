# Not a test: `./dev bench` runs it.
ecsd_program(ecsd_bench ecsd::client ecsd_test_daemon CLI11::CLI11 fmt::fmt)
