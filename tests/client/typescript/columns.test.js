// Many entities as typed arrays, in replies and requests of many frames.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { startWorld } from "../inspector/support/programs.js";
import { connectFor, each, Handles, refused } from "./support.js";

const COUNT = 30_000;
const daemon = await startWorld({ after }, { flags: ["--memory", "--max-frame-bytes", "256KiB"] });
const world = await connectFor({ after }, daemon.address);
const indexes = Array.from({ length: COUNT }, (_, i) => i);
const crowd = await world.spawnMany(
  COUNT,
  {
    Position: each(new Float32Array(2 * COUNT).map((_, i) => i)),
    Account: { id: each(BigUint64Array.from(indexes, (i) => 2n ** 63n + BigInt(i))), balance: 1 },
    Bag: each(indexes.map((i) => Array(i % 3).fill(i))),
    Label: each(indexes.map((i) => `é${i}`)),
  },
  { name: each(indexes.map((i) => `entity number ${i}`)) },
);

test("a chunk's columns view its frame, and a joined column stays one with its chunks", async () => {
  const rows = await world.getMany(crowd, { components: ["Position", "Account"] });
  const chunk = rows.chunks().at(-1);
  assert.ok(chunk.length < COUNT);
  const positions = chunk.column("Position").array(Float32Array);
  assert.equal(positions.buffer, chunk.column("Account").field("id", BigUint64Array).array.buffer);
  positions[positions.length - 1] = -1;

  const all = rows.column("Position").array(Float32Array);
  assert.deepEqual([all.length, all[7], all.at(-1)], [2 * COUNT, 7, -1]);
  all[all.length - 2] = -2;
  assert.deepEqual(chunk.at(chunk.length - 1).components.Position, { x: -2, y: -1 });
  await world.set(rows, { Position: rows.column("Position") });
  assert.deepEqual((await daemon.get(crowd.at(COUNT - 1))).components["test.Position"], {
    x: -2,
    y: -1,
  });
});

test("recycled rows never show a later reply, and are kept while anything else needs them", async () => {
  const read = (to, name) => to.getMany(crowd, { components: [name] });
  const idsIn = (rows) => rows.chunks()[0].column("Account").field("id", BigUint64Array).array;
  const rows = await read(world, "Account");
  const ids = idsIn(rows);
  const writing = world.set(rows, { Account: rows.column("Account") });
  world.recycle(rows);
  await writing;
  assert.equal(ids[0], 2n ** 63n);
  world.recycle(rows);
  assert.equal((await read(world, "Label")).at(COUNT - 1).components.Label, "é29999");
  assert.equal(ids.length, 0);

  const batch = world.batch();
  const [first, second] = [read(batch, "Position"), read(batch, "Account")];
  await batch.execute();
  world.recycle(first.value);
  assert.equal(idsIn(second.value)[0], 2n ** 63n);
  assert.equal(first.value.at(0).handle, crowd.at(0));
});

test("a field of a mixed struct is a strided view of its own type only", async () => {
  const column = (await world.getMany(crowd, { components: ["Account"] })).column("Account");
  const { array, stride } = column.field("balance", Float64Array);
  array[5 * stride] = 2.5;
  assert.deepEqual(column.at(5), { id: 2n ** 63n + 5n, debt: 0n, balance: 2.5 });
  assert.throws(() => column.array(Float64Array), /one field at a time/);
  assert.throws(() => column.field("id", BigInt64Array), /viewed as BigUint64Array/);
  assert.throws(() => column.at(COUNT), /from 0 to 29999/);
});

test("texts, collections and names keep their rows, both ways", async () => {
  const rows = await world.getMany(crowd, { components: ["Bag", "Label"], names: true });
  const bags = rows.column("Bag");
  const copies = await world.spawnMany(COUNT, { Bag: bags, Label: rows.column("Label") });
  const again = await world.getMany(copies, { components: ["Bag", "Label"] });
  const expected = indexes.map((i) => ({ Bag: Array(i % 3).fill(BigInt(i)), Label: `é${i}` }));
  const stored = Array.from(again, (row) => row.components);
  assert.deepEqual(stored, expected);
  const last = bags.array(BigUint64Array).subarray(bags.offsets()[COUNT - 1]);
  assert.deepEqual([...last], [29_999n, 29_999n]);
  assert.equal(rows.at(COUNT - 1).name, "entity number 29999");
});

test("a column with gaps, or with parts of collections, is not written back", async () => {
  await world.set(crowd.at(1), { Health: { hp: 1, max: 2 } });
  const ranges = { Bag: { first: -1 } };
  const rows = await world.getMany(crowd, { components: ["Bag"], optional: ["Health"], ranges });
  const [health, bags] = [rows.column("Health"), rows.column("Bag")];
  assert.deepEqual([health.has(0), health.has(1), health.at(COUNT - 1)], [false, true, undefined]);
  assert.deepEqual([bags.at(2), bags.sizes()[2]], [[2n], 2]);
  await refused(world.set(rows, { Health: health }), "invalid_argument", /lack the component/);
  await refused(world.set(rows, { Bag: bags }), "invalid_argument", /with a range/);
});

test("a request that is cut counts its targets and its commands as a whole", async () => {
  const pairs = crowd.array().slice();
  pairs[pairs.length - 1] += 2;
  const targets = Handles.from(pairs);
  const values = { Point: each(new Float32Array(2 * COUNT)) };
  const { count, skipped } = await world.set(targets, values, { skip: true });
  const last = { handle: targets.at(COUNT - 1), index: COUNT - 1, reason: "unissued_handle" };
  assert.deepEqual([count, skipped], [COUNT - 1, [last]]);

  const batch = world.batch();
  batch.set(crowd, values);
  batch.despawn("nobody");
  await assert.rejects(batch.execute(), { code: "unknown_name", command: 1 });
});

test("a command whose parts would do something else is not cut", async () => {
  const twice = [...crowd, ...crowd];
  const steps = new Float32Array(twice.length);
  for (const call of [
    world.despawn(twice),
    world.update(twice, 'Position.x = "entity number 0"->Position.x'),
    world.update(twice, "Position.x += $steps", { params: { steps } }),
    world.spawn({ Label: "x".repeat(300_000) }),
  ].map((promise) => refused(promise, "limit_exceeded", /cannot be cut/))) {
    await call;
  }
  assert.equal((await world.update(twice, "Position.x += 0")).count, twice.length);
});

test("a reply over the limit fails alone", async (t) => {
  const small = await connectFor(t, { address: daemon.address, maxReplyBytes: 400_000 });
  const [large, next] = [small.query({ components: ["Account"] }), small.spawn()];
  await refused(large, "limit_exceeded", /maxReplyBytes/);
  await small.despawn(await next);
});
