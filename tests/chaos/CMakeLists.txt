ecsd_pytest(chaos 40)
