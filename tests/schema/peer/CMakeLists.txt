ecsd_tests(peer_tests ecsd_peer)
