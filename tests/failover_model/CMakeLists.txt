ecsd_pytest(failover_model 15)
