// What is written is what the server holds, and what cannot be held is refused.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { root, startWorld } from "../inspector/support/programs.js";
import { connectFor, each, fileWith, refused, seeded } from "./support.js";

const daemon = await startWorld({ after });
await daemon.ctl("define", join(root, "tests/schema/sample_document.fbs"));
const numbers = `struct Numbers {
  a: byte; b: ubyte; c: short; d: ushort; e: int; f: uint; g: long; h: ulong; i: float; j: double;
}`;
await daemon.ctl("define", fileWith("numbers.fbs", `namespace test; ${numbers}`));
const world = await connectFor({ after }, daemon.address);

const limits = Object.entries({ a: -8, b: 8, c: -16, d: 16, e: -32, f: 32, g: -64, h: 64 }).map(
  ([name, bits]) => {
    const size = 2n ** BigInt(Math.abs(bits));
    const least = bits < 0 ? -size / 2n : 0n;
    return { name, least, most: least + size - 1n, as: size > 2n ** 32n ? BigInt : Number };
  },
);

test("each integer holds its limits, and refuses one more", async () => {
  const entity = await world.spawn({ Numbers: {} });
  for (const { name, least, most, as } of limits) {
    for (const value of [as(least), as(most)]) {
      await world.set(entity, { Numbers: { [name]: value } });
      assert.equal((await world.get(entity)).components.Numbers[name], value);
      assert.equal(`${(await daemon.get(entity)).components["test.Numbers"][name]}`, `${value}`);
    }
    for (const value of [as(least - 1n), as(most + 1n), 0.5, NaN, "1", null, undefined]) {
      const write = world.set(entity, { Numbers: { [name]: value } });
      await refused(write, "invalid_argument", RegExp(`^Numbers.${name} takes`));
    }
  }
});

test("a bad value or option is refused with its place, and changes nothing", async () => {
  const one = await world.spawn({ Health: { hp: 1 }, Bag: [1, 2] });
  const set = (values) => () => world.set(one, values);
  const cycle = {};
  cycle.steps = [{ next: cycle }];
  const before = await daemon.ctl("hash");
  for (const [call, message] of [
    [set({ Health: { hp: 5, mx: 1 } }), /Health has no field "mx" \(its fields: hp, max\)/],
    [set({ Health: { hp: 5, max: 1, mx: 1 } }), /Health has no field "mx"/],
    [set({ Health: {} }), /none of its fields/],
    [set({ Health: new Map([["hp", 1]]) }), /Health takes an object, not this Map/],
    [set({ Account: { id: 2 ** 53 } }), /Account.id takes a bigint/],
    [set({ Position: { x: 1e39 } }), /Position.x takes a number that fits a float/],
    [set({ Traits: { side: "Fiend" } }), /Traits.side: test.Side has no value "Fiend"/],
    [set({ Traits: { awake: 1 } }), /Traits.awake takes true or false/],
    [set({ Traits: { armour: [1] } }), /Traits.armour takes 2 elements, not 1/],
    [set({ "Traits.armour[2]": 1 }), /no element/],
    [set({ Target: { entity: "hero" } }), /Target.entity takes one handle/],
    [set({ Target: { entity: "0v4294967294" } }), /Target.entity takes one handle/],
    [set({ Enemy: false }), /the tag Enemy takes true/],
    [set({ Label: "\ud800" }), /surrogate/],
    [set({ Path: [{ x: 1 }, { z: 1 }] }), /Path\[1\] has no field "z"/],
    [set({ Recent: Float64Array.of(1.5) }), /Recent\[0\] takes a whole number/],
    [set({ Position: each(new Float64Array(2)) }), /objects or a Float32Array/],
    [set({ Position: each(new Float32Array(3)) }), /3 numbers do not make whole values/],
    [set({ Label: each(["a", "b"]) }), /Label has 2 values for 1 entities/],
    [set({ Grunt: {} }), /is a template/],
    [set({ "sample.Quest": { steps: [{ txet: "" }] } }), /Quest.steps\[0\] has no field "txet"/],
    [set({ "sample.Quest": { old: 1 } }), /no field "old"/],
    [set({ "sample.Quest": { prize: "x" } }), /prize needs its type/],
    [set({ "sample.Quest": { reward: null } }), /reward takes/],
    [set({ "sample.Quest": cycle }), /holds itself/],
    [() => world.set({ components: ["Health"] }, { Label: each(["a"]) }), /no order/],
    [() => world.despawn({ were: "Health.hp < 0" }), /no option "were"/],
    [() => world.despawn({ where: undefined }), /has no test/],
    [() => world.despawn({ where: " " }), /where is empty/],
    [() => world.despawn(undefined), /takes one handle/],
    [() => world.despawn([one, "hero"]), /handles or names, not both/],
    [() => world.spawn({}, { ttl: 5 }), /no option "ttl"/],
    [() => world.spawnMany(2, {}, { name: "twin" }), /name has 1 values for 2/],
    [() => world.setTtl(one, -1), /ttlMs takes/],
    [() => world.push(one, "Bag", [1], { keep: -1 }), /keep takes/],
    [() => world.push(one, "Label", "x"), /not a collection/],
    [() => world.get([one, one]), /use getMany/],
    [() => world.count({ where: "Health.hp == $x", params: { x: undefined } }), /\$x takes/],
    [() => world.count({ where: "Health.hp in $x", params: { x: [1, "2"] } }), /\$x\[1\] takes/],
    [() => world.count({ where: "Health.hp in $x", params: { x: [0.5, 1n] } }), /\$x\[1\] takes/],
    [() => world.despawn(world.batch().spawn()), /not a spawn of this batch/],
  ]) {
    await refused(call(), "invalid_argument", message);
  }
  await refused(world.spawn({ health: {} }), "unknown_component", /did you mean Health\?/);
  assert.equal(await daemon.ctl("hash"), before);
});

test("a document of every kind of field means what ecsctl's JSON does", async () => {
  const step = { text: "a", next: { text: "\ufeffb" } };
  const mark = { seen: true, owner: { slot: 1, generation: 2 } };
  const defaults = { reward: 10, mood: "Angry", done: false };
  const quest = {
    ...{ title: "", reward: 0, mood: "Calm", done: true, weight: 0, mark, steps: [step] },
    ...{ words: ["x", ""], moods: ["Angry"], blob: Uint8Array.of(1, 2, 3) },
    ...{ prize_type: "Mark", prize: mark, inner: { ...defaults, title: "in", mark } },
    ...{ prizes_type: ["Note", "NONE", "Step", "Mark"], prizes: ["n", null, step, mark] },
  };
  const ours = await world.spawn({ "sample.Quest": quest });
  const json = JSON.stringify({ ...quest, blob: [...quest.blob] });
  const theirs = await world.spawn({ "sample.Quest": {} });
  assert.deepEqual((await world.get(theirs)).components, { "sample.Quest": defaults });
  await daemon.ctl("set", theirs, `sample.Quest=${json}`);
  await world.expect(theirs, { values: { "sample.Quest": quest } });
  assert.deepEqual((await world.get(ours)).components["sample.Quest"], quest);
});

test("random writes of whole and partial values, for all and for each, match a model", async () => {
  const random = seeded(1);
  const pick = (...choices) => choices[random(choices.length)];
  const traits = {
    side: () => pick("Neutral", "Friend", "Foe"),
    awake: () => pick(true, false),
    rights: () => pick(0, "Read", "Write", "Read Write"),
    home: { x: () => random(99) / 4, y: () => pick(NaN, -0, Infinity) },
    armour: () => [random(256), random(256)],
  };
  const mapFields = (shape, make) =>
    Object.fromEntries(Object.entries(shape).map(([name, inner]) => [name, make(inner, name)]));
  const whole = (shape) => (typeof shape === "function" ? shape() : mapFields(shape, whole));
  const someOf = (shape) => {
    const names = Object.keys(shape).filter((_, i) => i === 0 || random(4) > 0);
    return Object.fromEntries(names.map((name) => [name, shape[name]]));
  };
  /** Gives what to write, and applies it to `models[key]`. */
  function change(shape, models, key) {
    const isLeaf = typeof shape === "function";
    if (!isLeaf && random(2)) {
      const inner = models.map((model) => model[key]);
      return mapFields(someOf(shape), (field, name) => change(field, inner, name));
    }
    const part = isLeaf ? shape : someOf(shape);
    const shared = random(2) ? whole(part) : undefined;
    const values = models.map(() => shared ?? whole(part));
    models.forEach((model, i) => {
      model[key] = structuredClone(isLeaf ? values[i] : { ...model[key], ...values[i] });
    });
    return shared ?? each(values);
  }

  const models = Array.from({ length: 3 }, () => ({ Traits: whole(traits) }));
  const handles = await world.spawnMany(3, { Traits: each(models.map((one) => one.Traits)) });
  for (let step = 0; step < 200; step++) {
    await world.set(handles, { Traits: change(traits, models, "Traits") });
    const rows = await world.getMany(handles, { components: ["Traits"] });
    const stored = Array.from(rows, (row) => row.components);
    assert.deepEqual(stored, models, `step ${step}`);
  }
});

test("all of a struct's fields add it, and none of them leave a template's values", async () => {
  const pair = await world.spawnMany(
    2,
    { Health: {} },
    { template: "Grunt", ttlMs: each([9e6, null]) },
  );
  await world.set(pair, { Position: { x: each(Float32Array.of(1, 2)), y: 7 } });
  await refused(world.set(pair, { Point: { x: 1 } }), "missing_component");
  const [first, second] = [await world.get(pair.at(0)), await world.get(pair.at(1))];
  assert.ok(first.ttlMs > 8e6 && first.ttlMs <= 9e6);
  const components = { Position: { x: 2, y: 7 }, Health: { hp: 7, max: 0 }, Enemy: true };
  assert.deepEqual(second, { handle: pair.at(1), name: null, ttlMs: null, components });
});

test("a call keeps the objects that it was given, however late it is sent", async (t) => {
  const fresh = await connectFor(t, daemon.address);
  const [batch, scratch] = [fresh.batch(), { Health: { hp: 0 } }];
  const made = [1, 2, 3].map((hp) => {
    scratch.Health.hp = hp;
    return [fresh.spawn(scratch), batch.spawn(scratch)];
  });
  await batch.execute();
  const handles = await Promise.all(made.flatMap(([alone, pending]) => [alone, pending.value]));
  const rows = await fresh.getMany(handles, { components: ["Health"] });
  const points = Array.from(rows.column("Health"), ({ hp }) => hp);
  assert.deepEqual(points, [1, 1, 2, 2, 3, 3]);
});

test("a parameter divides as its type does in JavaScript, whatever its value", async () => {
  const entity = await world.spawn({ Numbers: { e: 7, g: 2n ** 60n } });
  const updated = async (assignment, n) => {
    await world.update(entity, assignment, { params: { n } });
    return (await world.get(entity)).components.Numbers;
  };
  assert.equal((await updated("Numbers.f = Numbers.e / $n * 10", 2)).f, 35);
  assert.equal((await updated("Numbers.f = Numbers.e / $n * 10", 2n)).f, 30);
  assert.equal((await updated("Numbers.g += $n", 1)).g, 2n ** 60n + 1n);
});

test("a batch's spawns stand for their entities in targets, fields and parameters", async () => {
  const batch = world.batch();
  const [boss, crowd] = [batch.spawn(), batch.spawnMany(3)];
  batch.set(crowd, { Target: { entity: each([boss, crowd.at(0), null]) } });
  batch.set(boss, { Friends: { elements: [crowd.at(2)], capacity: 9 } });
  const found = batch.query({ where: "Target.entity == $boss", params: { boss } });
  assert.throws(() => found.value, /only once/);
  await batch.execute();
  assert.deepEqual([...found.value.handles], [crowd.value.at(0)]);
  const friends = (await world.getMany(boss.value, { components: ["Friends"] })).column("Friends");
  assert.deepEqual([friends.at(0), [...friends.capacities()]], [[crowd.at(2).value], [9]]);
  await refused(batch.execute(), "invalid_argument", /has been executed/);

  const bad = world.batch();
  bad.spawn();
  bad.spawn({ Health: { hp: 0.5 } });
  await assert.rejects(bad.execute(), { code: "invalid_argument", command: 1 });
});
