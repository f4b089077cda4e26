a list takes every edit:
  - spawn: {name: hero, values: {}}
    expect: {entity: $hero}
  - push: {names: [hero], component: Inventory, elements: [1, 2, 3, 4, 5, 6, 7]}
    expect: {count: 1}
  - pop: {names: [hero], component: Inventory, count: 1}
    expect: {elements: [1]}
  - pop: {handles: [$hero], component: Inventory, count: 2, newest: true}
    expect: {elements: [6, 7]}
  - insert: {names: [hero], component: Inventory, index: 1, element: 20}
  - set_at: {names: [hero], component: Inventory, index: -1, element: 50}
  - erase_at: {names: [hero], component: Inventory, index: 2}
  - erase_value: {names: [hero], component: Inventory, element: 4}
  - get: {names: [hero], components: [Inventory]}
    expect: {rows: [{entity: $hero, Inventory: [2, 20, 50]}]}
  - trim: {names: [hero], component: Inventory, length: 1}
  - get: {names: [hero], components: [Inventory]}
    expect: {rows: [{entity: $hero, Inventory: [50]}]}
  - pop: {names: [hero], component: Inventory, count: 2}
    expect: {error: no_element}

a ring of structs drops its oldest:
  - spawn_many: {count: 2, columns: {Trail: [[], [{x: 1, y: 1}, {x: 2, y: 2}, {x: 3, y: 3}]]}}
    expect: {entities: [$new, $old]}
  - push: {handles: [$new, $old], component: Trail, elements: [{x: 4, y: 4}, {x: 5, y: 5}]}
    expect: {count: 2}
  - get: {handles: [$old], components: [Trail]}
    expect: {rows: [{entity: $old, Trail: [{x: 2, y: 2}, {x: 3, y: 3}, {x: 4, y: 4}, {x: 5, y: 5}]}]}
  - push: {handles: [$new], component: Trail, elements: [{x: 6, y: 6}], keep: 2}
  - pop: {handles: [$new], component: Trail, count: 2}
    expect: {elements: [{x: 5, y: 5}, {x: 6, y: 6}]}
