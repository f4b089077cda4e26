ecsd_pytest(soak 15)
