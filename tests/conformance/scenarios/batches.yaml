a batch can use the entities that it spawns:
  - batch:
      note: a new bag
      calls:
        - spawn: {name: bag, values: {}}
        - spawn: {values: {Inside: {parent: "#0"}}}
        - set: {handles: ["#1"], values: {Label: coin}}
        - count: {filter: {with: [Inside]}}
    expect: {results: [{entity: $bag}, {entity: $coin}, {count: 1}, {count: 1}]}
  - get: {handles: [$coin], components: [Inside, Label]}
    expect: {rows: [{entity: $coin, Inside: {parent: $bag}, Label: coin}]}
  - ecsctl: [history, $bag, Label]
    expect: {lines: [{note: a new bag, client: driver}]}

a batch runs if its expectations hold:
  - &hero
    spawn: {name: hero, values: {Health: {hp: 5, max: 9}, Label: Ada}}
    expect: {entity: $hero}
  - batch:
      calls:
        - expect: {names: [hero], where: Health.hp >= $cost, params: {cost: 5}}
        - expect_values: {handles: [$hero], values: {Health: {hp: 5, max: 9}, Label: Ada}}
        - expect_count: {filter: {with: [Health]}, at_least: 1, at_most: 1}
        - update: {names: [hero], assignments: Health.hp -= 5}
        - get: {names: [hero], components: [Health]}
    expect: {results: [{}, {}, {}, {count: 1}, {rows: [{entity: $hero, Health: {hp: 0, max: 9}}]}]}

a refused batch changes nothing, and names the command at fault:
  - *hero
  - batch:
      calls: [{spawn: {values: {}}}, {expect: {names: [hero], where: Health.hp > 5}}, {despawn: {names: [hero]}}]
    expect: {error: expectation_failed, command: 1}
  - batch:
      calls: [{expect_values: {names: [hero], values: {Label: Bo}}}, {despawn: {names: [hero]}}]
    expect: {error: expectation_failed, command: 0}
  - batch:
      calls: [{spawn: {values: {}}}, {spawn: {values: {}}}, {expect_count: {filter: {}, at_most: 2}}]
    expect: {error: expectation_failed, command: 2}
  - {count: {}, expect: {count: 1}}

requests run in the order in which they were made:
  - *hero
  - pipeline:
      calls:
        - update: {names: [hero], assignments: Health.hp *= 10}
        - update: {names: [hero], assignments: Health.hp += 3}
        - update: {names: [hero], assignments: Health.hp *= 2}
    expect: {results: [{count: 1}, {count: 1}, {count: 1}]}
  - get: {names: [hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 106, max: 9}}]}
