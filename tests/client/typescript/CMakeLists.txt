ecsd_pytest(typescript 40)
