ecsd_pytest(python 30)

# `./dev setup` installs it. Each major release of NumPy and pandas converts values differently.
set(ECSD_PYTHON ${PROJECT_SOURCE_DIR}/build/conda/python/bin/python)
if(EXISTS ${ECSD_PYTHON})
    ecsd_pytest(python_newest 30 --ignore test_access.py --ignore test_package.py)
endif()

# It has pyarrow, DuckDB and Polars. The other runs skip the tests that need them.
set(ECSD_PYTHON ${PROJECT_SOURCE_DIR}/build/conda/analysis/bin/python)
if(EXISTS ${ECSD_PYTHON})
    ecsd_pytest(python_tables 5 tables)
endif()
