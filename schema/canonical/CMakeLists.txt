# Checking the bytes of a value or a document, and giving them their one canonical form.
ecsd_library(ecsd_canonical PUBLIC ecsd_types)
