# Entities as the rows of a spreadsheet, for ecsd, ecsctl and the inspector.
ecsd_library(ecsd_sheet PUBLIC ecsd_json PRIVATE ecsd_libcsv)
