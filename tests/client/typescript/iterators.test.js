// Watches and the log, as async iterators.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { root, startDaemon } from "../inspector/support/programs.js";
import { connect, connectFor, each, refused } from "./support.js";

const daemon = await startDaemon({ after });
await daemon.ctl("define", join(root, "samples/realm.fbs"));
const world = await connectFor({ after }, daemon.address);
const stats = async () => JSON.parse(await daemon.ctl("stats", "--json"));

test("a watch that is not read holds one update, and the server merges the rest", async () => {
  const entity = await world.spawn({ Score: { xp: 0 } });
  const watch = await world.watch({ entities: entity, components: ["Score"] });
  for (let xp = 1; xp <= 50; xp++) await world.set(entity, { Score: { xp } });
  const points = [];
  for await (const { added, changed } of watch) {
    points.push(...[...added, ...changed].map((row) => row.components.Score.xp));
    if (points.at(-1) === 50n) break;
  }
  assert.deepEqual(points, [0n, 50n]);
  await world.ping();
  assert.equal(Number((await stats()).watches), 0);
});

test("those that leave say why, with their last values", async () => {
  const bag = await world.spawn({ Label: "bag" });
  const items = await world.spawnMany(
    2,
    { Label: each(["coin", "key"]) },
    { name: each(["c", null]) },
  );
  await world.set(items.at(0), { Inside: { parent: bag } });
  const watch = await world.watch({ components: ["Label"], names: true, lastValues: true });
  await watch.next();
  const batch = world.batch();
  batch.despawn(bag);
  batch.remove(items.at(1), "Label");
  await batch.execute();
  const { removed } = (await watch.next()).value;
  assert.deepEqual(
    new Set(removed),
    new Set([
      { handle: bag, name: null, reason: "despawned", components: { Label: "bag" } },
      {
        handle: items.at(0),
        name: "c",
        reason: "despawned",
        cascadeFrom: bag,
        components: { Label: "coin" },
      },
      { handle: items.at(1), name: null, reason: "unmatched", components: { Label: "key" } },
    ]),
  );
  watch.close();
});

test("refused parameters leave a watch as it was, and an outdated update resumes with a reset", async () => {
  const entity = await world.spawn({ Attack: { damage: 5 } });
  const options = { where: "Attack.damage > $least", params: { least: 1 } };
  const watch = await world.watch(options);
  await refused(watch.setParams({ most: 1 }), "invalid_expression");
  assert.doesNotMatch((await watch.next()).value.position, /^0{16}/);

  await world.despawn(entity);
  await world.ping();
  await watch.setParams({ least: 2 });
  const { value: outdated } = await watch.next();
  assert.deepEqual([outdated.outdated, outdated.removed.length], [true, 1]);
  const resumed = await world.watch({ ...options, resume: outdated.position });
  assert.equal((await resumed.next()).value.reset, true);
  assert.equal((await watch.next()).value.outdated, false);
  [watch, resumed].forEach((one) => one.close());
});

test("a signal ends a waiting loop with its reason, and closing the world ends it quietly", async () => {
  const own = await connect(daemon.address);
  const controller = new AbortController();
  const aborted = await own.watch({ components: ["Guild"], signal: controller.signal });
  const others = [
    await own.watch({ components: ["Guild"] }),
    await own.followLog({ level: "error" }),
  ];
  await Promise.all([aborted.next(), others[0].next()]);
  const [thrown, ...ended] = [aborted, ...others].map((one) => one.next());
  controller.abort(new Error("enough"));
  await assert.rejects(thrown, /enough/);
  await own.close();
  for (const { done } of [...(await Promise.all(ended)), await aborted.next()]) assert.ok(done);
});

test("a log that is not read stops arriving, and then goes on with no gap", async () => {
  const log = await world.followLog({ tail: 0 });
  // Each connection is logged, and each name has a rate limit of its own.
  const written = [];
  for (let writer = 0; written.length < 1300; writer++) {
    const client = await connect({ address: daemon.address, name: `writer ${writer}` });
    const texts = Array.from({ length: 100 }, (_, line) => `line ${writer}.${line}`);
    const kept = await Promise.all(texts.map((text) => client.writeLog(text)));
    written.push(...texts.filter((_, i) => kept[i]));
    await client.close();
  }
  const read = [];
  for await (const { text, missed } of log) {
    assert.equal(missed, 0);
    if (text.startsWith("line ")) read.push(text);
    if (text === written.at(-1)) {
      // To start, to pause and to go on, with a ping before each start.
      const requests = (await stats()).clients.map((client) => Number(client.requests));
      assert.ok(requests.includes(5), `${requests}`);
      break;
    }
  }
  assert.deepEqual(read, written);
});
