a write whose request is lost is applied once:
  - &hero
    spawn: {name: hero, values: {Health: {hp: 0, max: 9}, Inventory: [1, 2, 3]}}
    expect: {entity: $hero}
  - fault: lose_request
  - &heal
    update: {handles: [$hero], assignments: Health.hp += 1}
    expect: {count: 1}
  - &healed_once
    get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 1, max: 9}}]}

a write whose reply is lost is applied once:
  - *hero
  - fault: lose_reply
  - *heal
  - *healed_once

a write is applied once if the server crashes before it answers:
  - *hero
  - fault: lose_reply_and_crash
  - *heal
  - *healed_once

a retry gives the handles and elements of the original:
  - *hero
  - fault: lose_reply
  - spawn: {values: {Health: {hp: 7, max: 7}}}
    expect: {entity: $twin}
  - fault: lose_reply
  - pop: {handles: [$hero], component: Inventory, count: 1}
    expect: {elements: [1]}
  - query: {components: [Health], optional: [Inventory], order_by: Health.hp}
    expect:
      rows: [{entity: $hero, Health: {hp: 0, max: 9}, Inventory: [2, 3]}, {entity: $twin, Health: {hp: 7, max: 7}}]

a batch whose reply is lost keeps the results of its writes, and says that its reads are lost:
  - *hero
  - fault: lose_reply
  - batch:
      calls: [{update: {handles: [$hero], assignments: Health.hp += 1}}, {count: {}}]
    expect: {results: [{count: 1}, {lost: true}]}
  - *healed_once

requests in flight together are each applied once, in order:
  - *hero
  - fault: lose_reply
  - pipeline:
      calls:
        - update: {handles: [$hero], assignments: Health.hp += 1}
        - update: {handles: [$hero], assignments: Health.hp *= 10}
        - update: {handles: [$hero], assignments: Health.hp += 3}
    expect: {results: [{count: 1}, {count: 1}, {count: 1}]}
  - get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 13, max: 9}}]}

a request of many frames is applied once:
  - spawn_line: {count: 1}
  - fault: lose_reply
  - {spawn_line: {count: 60000}, expect: {count: 60000}}
  - {count: {}, expect: {count: 60001}}

a reply that is cut short is read again:
  - spawn_line: {count: 60000}
  - fault: cut_reply
  - {move: {}, expect: {count: 60000}}
  - aggregate: {aggregates: [sum(Position.y) as y]}
    expect: {groups: [{y: 120000}]}

an idle client outlasts a restart:
  - *hero
  - fault: crash
  - *heal
  - *healed_once

a client does not carry on in another world:
  - *hero
  - fault: replace_world
  - {count: {}, expect: {error: wrong_world}}
  - {count: {}, expect: {error: wrong_world}}
