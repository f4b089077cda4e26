# Reading a spreadsheet's CSV file into the plan of an import.
ecsd_library(ecsd_sheet_reader PUBLIC ecsd_import ecsd_sheet PRIVATE ecsd_libcsv)
