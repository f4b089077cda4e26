ecsd_pytest(operations 30)
