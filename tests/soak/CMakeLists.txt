ecsd_pytest(soak 5)
