the leader is found, and writes outlast a handover:
  - connect: {addresses: [follower, other_follower, leader]}
    expect: {read_only: false, leader: null}
  - &all
    connect: {addresses: [leader, follower, other_follower]}
  - &hero
    spawn: {values: {Health: {hp: 0, max: 99}}}
    expect: {entity: $hero}
  - &heal
    update: {handles: [$hero], assignments: Health.hp += 1}
    expect: {count: 1}
  - fault: hand_over_during_call
  - pipeline: {calls: [&one {update: {handles: [$hero], assignments: Health.hp += 1}}, *one, *one, *one, *one, *one, *one, *one]}
  - get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 9, max: 99}}]}

one member's address is enough:
  - schemes: ["", "tls:"]
  - connect: {addresses: [follower]}
  - *hero
  - fault: hand_over
  - *heal

a write is applied once if the leader is killed before it answers:
  - *all
  - *hero
  - fault: lose_reply_and_kill
  - *heal
  - &healed_once
    get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 1, max: 99}}]}

a write is applied once if the leader falls silent and is replaced:
  - *all
  - *hero
  - fault: silence_and_hand_over_during_call
  - *heal
  - *healed_once

a long request on a healthy leader is not given up:
  - *all
  - *hero
  - fault: take_long
  - *heal

a watch goes on if the leader falls silent and is replaced:
  - *all
  - *hero
  - watch: {id: 1, filter: {with: [Health]}, components: [Health]}
  - shows: {id: 1, rows: [{entity: $hero, Health: {hp: 0, max: 99}}]}
  - fault: silence_and_hand_over
  - ecsctl: [set, $hero, Health.hp=7]
  - shows: {id: 1, rows: [{entity: $hero, Health: {hp: 7, max: 99}}]}

a followed log goes on with the new leader's:
  - *all
  - follow_log: {level: error}
  - fault: hand_over
  - write_log: {text: after, level: error}
  - next_log_line: {until: after}
