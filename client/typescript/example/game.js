// A small game for the page to look at: players and monsters wander, and the hero strikes.

import { setTimeout as sleep } from "node:timers/promises";

import { each } from "ecsd";

const MONSTERS = 1000;
const PLAYERS = ["Ada", "Brin", "Cato", "Dara", "Emil", "Faye", "Gus", "Hild", "Ivo", "Juno"];
/** How far the land reaches from its middle, in metres. */
const EDGE = 300;
const TICK_MS = 50;

/** Points or directions on the ground, as x, y and z end to end. */
function scattered(count, most) {
  const numbers = new Float32Array(3 * count);
  return each(numbers.map((_, i) => (i % 3 === 1 ? 0 : (2 * Math.random() - 1) * most)));
}

function spawnMonsters(world, count) {
  const values = { Position: scattered(count, EDGE), Velocity: scattered(count, 4) };
  return world.spawnMany(count, values, { template: "Monster" });
}

export async function populate(world) {
  const players = await world.spawnMany(PLAYERS.length, {
    Player: true,
    Label: each(PLAYERS),
    Position: scattered(PLAYERS.length, 100),
    Velocity: scattered(PLAYERS.length, 10),
  });
  const hero = players.at(0);
  await world.set(hero, { Velocity: { x: 9, z: 5 } });
  await world.rename(hero, "hero");
  await spawnMonsters(world, MONSTERS);
}

export async function play(world) {
  const moving = { components: ["Position", "Velocity"] };
  const struck = { components: ["Npc"], where: 'distance(Position, "hero"->Position) < 25' };
  for (;;) {
    const tick = world.batch();
    tick.update(moving, "Position += Velocity * $dt", { params: { dt: TICK_MS / 1000 } });
    for (const axis of ["x", "z"]) {
      const where = `abs(Position.${axis}) > $edge and Position.${axis} * Velocity.${axis} > 0`;
      tick.update({ where, params: { edge: EDGE } }, `Velocity.${axis} *= -1`);
    }
    tick.update(struck, "Health.hp -= 2");
    const slain = tick.despawn({ components: ["Npc"], where: "Health.hp <= 0" });
    await tick.execute();
    await spawnMonsters(world, slain.value.count);
    await sleep(TICK_MS);
  }
}
