a dead address and a replica are passed over:
  - replica: {}
  - connect: {addresses: [dead, replica, server]}
    expect: {read_only: false, leader: null}
  - connect: {addresses: [dead, replica]}
    expect: {error: no_connection}

a silent address is passed over:
  - connect: {addresses: [silent, server]}

a hint is followed:
  - schemes: ["", "tls:"]
  - connect: {addresses: [hint_to_server]}

the token goes to no Unix socket, and not across loopback, for a hint:
  - schemes: [""]
  - connect: {addresses: [hint_to_unix, hint_to_remote, server]}
  - connect: {addresses: [hint_to_unix]}
    expect: {error: no_connection}

the token is not sent in clear, or to another name, for a hint:
  - schemes: ["tls:"]
  - connect: {addresses: [hint_to_clear, hint_to_unix, hint_to_other_name, server]}
