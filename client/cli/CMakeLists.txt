add_subdirectory(completion)
add_subdirectory(import)
add_subdirectory(sheet)
add_subdirectory(terminal)
add_subdirectory(upsert)

ecsd_program(ecsctl ecsd_client ecsd_completion_scripts ecsd_expressions ecsd_history_printing
    ecsd_http ecsd_import ecsd_inspector ecsd_schema_file ecsd_terminal ecsd_notation
    ecsd_sheet_reader ecsd_tokens ecsd_upsert CLI11::CLI11)
