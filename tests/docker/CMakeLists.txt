# These need no container tool.
ecsd_pytest(docker 10)
