describe lists every kind of component:
  - describe: {}
    expect:
      components:
        {suite.Position: value, suite.Player: tag, suite.Label: text, suite.Trail: collection,
         suite.Quest: document, suite.Guard: template}

every kind of value comes back as it was written:
  - spawn:
      name: hero
      values: &everything
        Position: {x: 1.5, y: -0.25}
        Account: {level: 255, active: true, faction: Raiders, id: "18446744073709551615",
                  debt: "-9007199254740993", balance: 0.1}
        Shape: {min: {x: -1, y: -2}, max: {x: 3, y: 4}, colour: [255, 0, 7]}
        Inside: {parent: null}
        Player: true
        Label: "Åsa 🗡 \"quoted\"\n"
        Inventory: [0, 4294967295]
        Trail: [{x: 1, y: 2}]
        Quest: {title: Räven, reward: -3, steps: [find, "", return]}
    expect: {entity: $hero}
  - get:
      handles: [$hero]
      components: [Position, Account, Shape, Inside, Player, Label, Inventory, Trail, Quest]
    expect: {rows: [{entity: $hero, <<: *everything}]}
  - ecsctl:
      - query
      - --count
      - --where
      - >-
        Account.id == 18446744073709551615 and Account.debt == -9007199254740993 and Account.active
        and Account.faction == Raiders and Shape.max.x == 3 and Shape.colour[2] == 7
        and Quest.title == "Räven" and len(Quest.steps) == 3 and starts_with(Label, "Åsa 🗡")
    expect: {lines: [1]}

values that another client wrote are read:
  - ecsctl: [spawn, --name, hero, 'Account={"id": 9007199254740993, "faction": "Villagers"}', Label=Ada,
             'Quest={"title": "Rats", "steps": ["go"]}']
  - get: {names: [hero], components: [Account, Label, Quest], with_names: true}
    expect:
      rows:
        - entity: $hero
          name: hero
          Account: {level: 0, active: false, faction: Villagers, id: "9007199254740993", debt: "0", balance: 0}
          Label: Ada
          Quest: {title: Rats, reward: 10, steps: [go]}

empty values differ from absent ones:
  - spawn: {values: {Label: "", Inventory: [], Position: {x: 0, y: 0}}}
    expect: {entity: $empty}
  - spawn: {values: {}}
    expect: {entity: $bare}
  - get: {handles: [$bare, $empty], optional: [Label, Inventory, Position, Player, Quest]}
    expect:
      rows: [{entity: $bare}, {entity: $empty, Label: "", Inventory: [], Position: {x: 0, y: 0}}]

columns give each entity its own value:
  - spawn_many:
      count: 3
      columns:
        Health: [{hp: 1, max: 9}, {hp: 2, max: 9}, {hp: 3, max: 9}]
        Label: [a, "", ccc]
        Inventory: [[1, 2], [], [3]]
    expect: {entities: [$a, $b, $c]}
  - set_each: {handles: [$c, $a], columns: {Health: [{hp: 30, max: 31}, {hp: 10, max: 11}], Label: [z, yy]}}
    expect: {count: 2}
  - get: {handles: [$a, $b, $c], components: [Health, Label, Inventory]}
    expect:
      rows:
        - {entity: $a, Health: {hp: 10, max: 11}, Label: yy, Inventory: [1, 2]}
        - {entity: $b, Health: {hp: 2, max: 9}, Label: "", Inventory: []}
        - {entity: $c, Health: {hp: 30, max: 31}, Label: z, Inventory: [3]}

a template gives values, and a spawn writes over them:
  - spawn: {template: Guard, values: {Label: captain}}
    expect: {entity: $guard}
  - get: {handles: [$guard], components: [Position, Health, Label]}
    expect: {rows: [{entity: $guard, Position: {x: 0, y: 0}, Health: {hp: 30, max: 30}, Label: captain}]}

set, update, remove and rename change only what they name:
  - spawn: {name: hero, values: {Health: {hp: 5, max: 9}, Player: true}}
    expect: {entity: $hero}
  - set_hp: {names: [hero], hp: 6}
    expect: {count: 1, skipped: []}
  - set: {filter: {with: [Player]}, values: {Position: {x: 1, y: 1}}}
    expect: {count: 1}
  - update: {handles: [$hero], assignments: Health.hp += $n; Position += $way, params: {n: 2, way: [0.5, 1.5]}}
    expect: {count: 1}
  - remove: {handles: [$hero], components: [Player]}
  - rename: {names: [hero], name: héroïne}
  - get: {names: [héroïne], optional: [Health, Position, Player], with_names: true}
    expect: {rows: [{entity: $hero, name: héroïne, Health: {hp: 8, max: 9}, Position: {x: 1.5, y: 2.5}}]}

a despawn takes its dependents along, and their handles go stale:
  - spawn: {values: {}}
    expect: {entity: $bag}
  - spawn: {values: {Inside: {parent: $bag}}}
    expect: {entity: $coin}
  - get: {handles: [$coin], components: [Inside]}
    expect: {rows: [{entity: $coin, Inside: {parent: $bag}}]}
  - despawn: {handles: [$bag]}
  - get: {handles: [$coin], optional: [Inside]}
    expect: {error: stale_handle}

skip passes over bad targets, and says which:
  - spawn_many: {count: 2, columns: {Health: [{hp: 1, max: 1}, {hp: 2, max: 2}]}}
    expect: {entities: [$dead, $alive]}
  - despawn: {handles: [$dead]}
  - set: {handles: [$alive, $dead], values: {Player: true}}
    expect: {error: stale_handle}
  - count: {filter: {with: [Player]}}
    expect: {count: 0}
  - set: {handles: [$alive, $dead], values: {Player: true}, skip: true}
    expect: {count: 1, skipped: [{index: 1, reason: stale_handle}]}
  - get: {handles: [$dead, $alive], components: [Health], skip: true}
    expect: {rows: [{entity: $alive, Health: {hp: 2, max: 2}}], skipped: [{index: 0, reason: stale_handle}]}

each refusal has its code, and the client goes on:
  - spawn:
      name: hero
      values:
        Health: {hp: 1, max: 1}
        Account: &account {level: 1, active: false, faction: Neutral, id: "7", debt: "0", balance: 0}
  - {spawn: {name: hero, values: {}}, expect: {error: name_taken}}
  - {spawn: {values: {Account: *account}}, expect: {error: duplicate_key}}
  - {spawn: {values: {Inside: {parent: 99v1}}}, expect: {error: dangling_reference}}
  - {get: {names: [nobody], components: [Health]}, expect: {error: unknown_name}}
  - {get: {names: [hero], components: [Position]}, expect: {error: missing_component}}
  - {despawn: {handles: [99v1]}, expect: {error: unissued_handle}}
  - {set_hp: {names: [hero], hp: -1}, expect: {error: out_of_bounds}}
  - {count: {filter: {where: Health.hp <}}, expect: {error: invalid_expression}}
  - {count: {filter: {with: [Nothing]}}, expect: {error: unknown_component}}
  - {count: {}, expect: {count: 1}}

requests and replies may be larger than a frame:
  - {spawn_line: {count: 60000}, expect: {count: 60000}}
  - {move: {}, expect: {count: 60000}}
  - aggregate: {aggregates: [sum(Position.x) as x, min(Position.y) as low, max(Position.y) as high]}
    expect: {groups: [{x: 1800030000, low: 2, high: 2}]}
