a wrong token is refused:
  - connect: {token: this-is-not-the-token}
    expect: {error: access_denied}

a token reads what it may, and nothing else:
  - &hero
    spawn: {name: hero, values: {Position: {x: 1, y: 2}, Health: {hp: 5, max: 9}, Label: secret}}
    expect: {entity: $hero}
  - token: [--read, Position]
    expect: {read_only: true}
  - get: {handles: [$hero], components: [Position]}
    expect: {rows: [{entity: $hero, Position: {x: 1, y: 2}}]}
  - {get: {handles: [$hero], components: [Label]}, expect: {error: unknown_component}}
  - {get: {names: [hero], components: [Position]}, expect: {error: access_denied}}
  - {despawn: {handles: [$hero]}, expect: {error: read_only}}

a token writes what it may, and its retries are safe:
  - *hero
  - token: [--read, "Position,Health", --write, Health]
    expect: {read_only: false}
  - {set: {handles: [$hero], values: {Position: {x: 0, y: 0}}}, expect: {error: access_denied}}
  - {spawn: {values: {Health: {hp: 1, max: 1}}}, expect: {error: access_denied}}
  - set_hp: {handles: [$hero], hp: 6}
  - fault: lose_reply
  - update: {handles: [$hero], assignments: Health.hp += 1}
  - get: {handles: [$hero], components: [Health]}
    expect: {rows: [{entity: $hero, Health: {hp: 7, max: 9}}]}

a watch ends when its token is revoked:
  - *hero
  - token: [--read, Position]
  - watch: {id: 1, filter: {}, components: [Position]}
  - shows: {id: 1, rows: [{entity: $hero, Position: {x: 1, y: 2}}]}
  - fault: revoke
  - {poll: {id: 1}, expect: {error: access_denied}}
