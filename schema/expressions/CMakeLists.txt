# The query language: text is parsed to syntax, and that is typed to give an expression.
ecsd_library(ecsd_expressions PUBLIC ecsd_spelling)
