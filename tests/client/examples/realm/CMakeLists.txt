ecsd_pytest(realm 10)
