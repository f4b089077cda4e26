# Descriptions of components, and the catalog of them.
ecsd_library(ecsd_types PUBLIC ecsd_wire)
