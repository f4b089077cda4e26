# Events as text, JSON and CSV, for both ecsd and ecsctl.
ecsd_library(ecsd_history_printing PUBLIC ecsd_history ecsd_json ecsd_output ecsd_sheet)
ecsd_effort(ecsd_history_printing cold)
