ecsd_pytest(docs 1)
