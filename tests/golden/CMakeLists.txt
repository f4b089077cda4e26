ecsd_pytest(golden 10)
