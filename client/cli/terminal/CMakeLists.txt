ecsd_library(ecsd_terminal PUBLIC ecsd_json ecsd_output ecsd_sheet)
