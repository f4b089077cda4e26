a query filters, orders and pages:
  - &village
    spawn_many:
      count: 4
      columns:
        Health: [{hp: 40, max: 50}, {hp: 10, max: 50}, {hp: 30, max: 90}, {hp: 20, max: 90}]
        Label: [ada, bo, 'x" or Label != "x', bo]
    expect: {entities: [$a, $b, $c, $d]}
  - set: {handles: [$c], values: {Player: true}}
  - rename: {handles: [$d], name: dora}
  - query: {components: [Health], optional: [Player], with_names: true, order_by: Health.hp desc, offset: 1, limit: 2}
    expect:
      rows:
        - {entity: $c, name: "", Health: {hp: 30, max: 90}, Player: true}
        - {entity: $d, name: dora, Health: {hp: 20, max: 90}}
  - query: {filter: {without: [Player], where: Health.hp > 15}, components: [Label], order_by: "@entity"}
    expect: {rows: [{entity: $a, Label: ada}, {entity: $d, Label: bo}]}
  - query: {components: [Position]}
    expect: {rows: []}

a parameter is a value, and never an expression:
  - *village
  - {count: {filter: {where: Label == $t, params: {t: 'x" or Label != "x'}}}, expect: {count: 1}}
  - {count: {filter: {where: Label in $ts, params: {ts: [ada, bo, ""]}}}, expect: {count: 3}}
  - {count: {filter: {where: Health.hp < $n, params: {n: 20.5}}}, expect: {count: 2}}
  - {count: {filter: {where: Health.hp in $ns, params: {ns: [10, 40, -1]}}}, expect: {count: 2}}
  - {count: {filter: {where: "@entity in $es", params: {es: {handles: [$a, $c]}}}}, expect: {count: 2}}
  - count: {filter: {where: Health.hp > $me->Health.hp, params: {me: {handle: $d}}}}
    expect: {count: 2}
  - {count: {filter: {where: Health.hp > $missing}}, expect: {error: invalid_expression}}

a parameter keeps all 64 bits, and may name an enum's value:
  - spawn_many:
      count: 2
      columns:
        Account:
          - {level: 1, active: true, faction: Raiders, id: "18446744073709551615", debt: "0", balance: 0}
          - {level: 1, active: false, faction: Raiders, id: "18446744073709551614", debt: "0", balance: 0}
    expect: {entities: [$last, $other]}
  - query: {filter: {where: Account.id == $id, params: {id: {ulong: "18446744073709551614"}}}}
    expect: {rows: [{entity: $other}]}
  - query: {filter: {where: Account.faction == $side and Account.active == $is, params: {side: Raiders, is: true}}}
    expect: {rows: [{entity: $last}]}

aggregates come in the order of their keys, and absent keys last:
  - *village
  - spawn: {values: {Health: {hp: 1, max: 1}}}
  - aggregate:
      filter: {where: Health.hp != $not, params: {not: 30}}
      by: [Label as label]
      aggregates: [count() as n, sum(Health.hp) as hp, avg(Health.max) as mean]
    expect:
      groups:
        - {label: ada, n: 1, hp: 40, mean: 50}
        - {label: bo, n: 2, hp: 30, mean: 70}
        - {n: 1, hp: 1, mean: 1}
  - aggregate: {filter: {with: [Player]}, aggregates: [count() as n, max(Health.hp) as most]}
    expect: {groups: [{n: 0}]}

a group's key may be an enum, a bool or a handle:
  - spawn: {values: {}}
    expect: {entity: $bank}
  - spawn:
      values:
        Inside: {parent: $bank}
        Account: {level: 1, active: true, faction: Villagers, id: "1", debt: "-9007199254740993", balance: 0}
  - aggregate:
      filter: {with: [Account]}
      by: [Account.faction as side, Account.active as active, Inside.parent as bank]
      aggregates: [sum(Account.debt) as debt]
    expect: {groups: [{side: Villagers, active: true, bank: $bank, debt: "-9007199254740993"}]}
