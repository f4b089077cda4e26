a watch follows what enters, changes and leaves:
  - &two
    spawn_many: {count: 2, columns: {Health: [{hp: 1, max: 9}, {hp: 9, max: 9}]}}
    expect: {entities: [$weak, $strong]}
  - &watch
    watch: &the_weak {id: 1, filter: {where: Health.hp < $n, params: {n: 5}}, components: [Health], optional: [Label]}
  - &starts
    shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}}]}
    expect: {resets: 1, position: $first}
  - set: {handles: [$weak], values: {Label: poor}}
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}, Label: poor}]}
  - remove: {handles: [$weak], components: [Label]}
  - set_hp: {handles: [$strong], hp: 2}
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}}, {entity: $strong, Health: {hp: 2, max: 9}}]}
  - set_hp: {handles: [$weak], hp: 8}
  - despawn: {handles: [$strong]}
  - shows: {id: 1, rows: []}
    expect: {resets: 0, left: [{entity: $weak, why: unmatched}, {entity: $strong, why: despawned}]}

an entity whose time runs out has expired:
  - spawn: {values: {Health: {hp: 1, max: 9}}, ttl: 3600}
    expect: {entity: $weak}
  - *watch
  - *starts
  - {count: {filter: {where: "@ttl > 3000 and @ttl <= 3600"}}, expect: {count: 1}}
  - ecsctl: [ttl, $weak, 1ms]
  - shows: {id: 1, rows: []}
    expect: {left: [{entity: $weak, why: expired}]}

new parameters bring only the difference:
  - *two
  - *watch
  - *starts
  - set_params: {id: 1, params: {n: 10}}
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}}, {entity: $strong, Health: {hp: 9, max: 9}}]}
    expect: {resets: 0}
  - fault: disconnect
  - ecsctl: [set, $strong, Health.hp=8]
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}}, {entity: $strong, Health: {hp: 8, max: 9}}]}

an ordered watch keeps its ranking:
  - *two
  - watch: {id: 1, filter: {}, components: [Health], order_by: Health.hp desc, limit: 2}
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 9}}, {entity: $strong, Health: {hp: 9, max: 9}}]}
    expect: {ranking: [$strong, $weak]}
  - set: {handles: [$weak], values: {Health: {hp: 1, max: 5}}}
  - shows: {id: 1, rows: [{entity: $weak, Health: {hp: 1, max: 5}}, {entity: $strong, Health: {hp: 9, max: 9}}]}
    expect: {ranking: [$strong, $weak]}
  - spawn: {values: {Health: {hp: 20, max: 20}}}
    expect: {entity: $giant}
  - shows: {id: 1, rows: [{entity: $strong, Health: {hp: 9, max: 9}}, {entity: $giant, Health: {hp: 20, max: 20}}]}
    expect: {ranking: [$giant, $strong], left: [{entity: $weak, why: unmatched}]}

two watches on one client keep apart:
  - *two
  - *watch
  - watch: {id: 2, filter: {where: Health.hp > 5}, components: [Health]}
  - shows: {id: 2, rows: [{entity: $strong, Health: {hp: 9, max: 9}}]}
  - *starts

a watch resumes by itself after a lost connection:
  - *two
  - *watch
  - *starts
  - fault: disconnect
  - &missed
    ecsctl: [update, --with, Health, Health.hp = 12 - Health.hp]
  - &caught_up
    shows: {id: 1, rows: [{entity: $strong, Health: {hp: 3, max: 9}}]}
    expect: {resets: 0, left: [{entity: $weak, why: unmatched}]}

a new client resumes a watch from its position:
  - *two
  - *watch
  - *starts
  - connect: {}
  - *missed
  - watch: {<<: *the_weak, resume: $first}
  - *caught_up

a watch is right again after a crash:
  - *two
  - *watch
  - *starts
  - fault: crash
  - *missed
  - shows: {id: 1, rows: [{entity: $strong, Health: {hp: 3, max: 9}}]}
