ecsd_pytest(docs 1)

# One guide needs pyarrow, DuckDB and matplotlib. `./dev setup` installs them.
set(ECSD_PYTHON ${PROJECT_SOURCE_DIR}/build/conda/analysis/bin/python)
if(EXISTS ${ECSD_PYTHON})
    ecsd_pytest(docs_tables 1 -k spreadsheets)
endif()
