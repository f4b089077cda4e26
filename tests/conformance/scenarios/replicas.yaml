a replica names its leader, and refuses writes:
  - {connect: {}, expect: {read_only: false, leader: null}}
  - &hero
    spawn: {name: hero, values: {Health: {hp: 0, max: 9}}}
    expect: {entity: $hero}
  - &replica {replica: {}, expect: {leader: $leader}}
  - fault: move
  - &connect {connect: {}, expect: {read_only: true, leader: $leader}}
  - update: &heal {handles: [$hero], assignments: Health.hp += 1}
    expect: {error: not_leader, leader: $leader}
  - batch: {calls: [{count: {}}, {despawn: {handles: [$hero]}}]}
    expect: {error: not_leader, leader: $leader, command: 1}
  - &unhealed
    get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 0, max: 9}}]}

a client waits for its own write, and then reads and watches it:
  - *hero
  - *replica
  - fault: stall
  - update: *heal
  - &written {position: {}, expect: {position: $written}}
  - fault: move
  - *connect
  - *unhealed
  - fault: flow_once_waiting
  - &wait {wait_for: {position: $written}}
  - &healed
    get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 1, max: 9}}]}
  - batch: {calls: [{count: {filter: {where: Health.hp == 1}}}]}
    expect: {results: [{count: 1}]}
  - &watch {watch: {id: 1, filter: {}, components: [Health]}}
  - poll: {id: 1}
    expect: {position: $written, added: [{entity: $hero, Health: {hp: 1}}]}

a replica that stays behind says so, and the client can try again:
  - *hero
  - &impatient_replica {replica: {max_lag_wait: 200ms}, expect: {leader: $leader}}
  - {ecsctl: [position], expect: {lines: [$earlier]}}
  - fault: stall
  - update: *heal
  - *written
  - fault: move
  - *connect
  - wait_for: {position: $earlier}
  - fault: lose_any_reply
  - {wait_for: {position: $written}, expect: {error: behind}}
  - *unhealed
  - fault: flow
  - fault: lose_any_reply
  - *wait
  - *healed

a client that meets a replica which is behind it connects again, and never goes back:
  - *hero
  - *impatient_replica
  - fault: stall
  - update: *heal
  - fault: flow_at_second_attempt
  - fault: move
  - *healed

a replica that has a retried write gives its result:
  - *hero
  - *replica
  - fault: lose_reply_and_move
  - {update: *heal, expect: {count: 1}}
  - *healed

a replica that lacks a retried write does not say that it was not applied:
  - *hero
  - *replica
  - fault: stall
  - fault: lose_reply_and_move
  - {update: *heal, expect: {error: outcome_unknown, leader: $leader}}
  - fault: flow
  - {ecsctl: [position], expect: {lines: [$written]}}
  - *wait
  - *healed

a wait, a watch and the log of a replica outlast its leader's restart:
  - *hero
  - *replica
  - fault: move
  - *connect
  - *watch
  - shows: {id: 1, rows: [{entity: $hero, Health: {hp: 0, max: 9}}]}
  - follow_log: {level: error}
  - write_log: {text: before, level: error}
  - {next_log_line: {}, expect: {text: before}}
  - fault: stall
  - fault: crash
  - ecsctl: [set, $hero, Health.hp=1]
  - {ecsctl: [position], expect: {lines: [$written]}}
  - fault: flow_once_waiting
  - *wait
  - *healed
  - shows: {id: 1, rows: [{entity: $hero, Health: {hp: 1, max: 9}}]}
  - write_log: {text: after, level: error}
  - {next_log_line: {}, expect: {text: after}}

a position of another history is refused, and the client stays usable:
  - *hero
  - &foreign {wait_for: {position: "00000000000000ab:1"}, expect: {error: history_lost}}
  - *replica
  - fault: move
  - *connect
  - *foreign
  - *unhealed

an older server is never left to ignore a position:
  - fault: older_server
  - connect: {}
  - *written
  - {wait_for: {position: $written}, expect: {error: unsupported_feature}}
