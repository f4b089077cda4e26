# Whole values of components: those that a template gives, and the handles in them.
ecsd_library(ecsd_values PUBLIC ecsd_canonical)
