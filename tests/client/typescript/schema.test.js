// A client whose schema changes under it, or is partly hidden from it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { ecsctl, startDaemon, temporaryFolder } from "../inspector/support/programs.js";
import { connectFor, fileWith, refused } from "./support.js";

const access = join(temporaryFolder(), "access");
const addToken = (...words) => ecsctl("")("token", "add", access, ...words);
const token = await addToken("owner", "--write", "all", "--may", "all");
const limited = await addToken("viewer", "--read", "Shown");
const many = Array.from({ length: 100 }, (_, i) => `Component${i}`);
const wide = await addToken("wide", "--read", many.join());
const flags = ["--memory", "--access", access];
const { address } = await startDaemon({ after }, { flags });
const ctl = ecsctl(address, { ECSD_TOKEN: token });
const define = (text, ...more) => ctl("define", ...more, fileWith("a.fbs", `namespace a; ${text}`));
const world = await connectFor({ after }, { address, token });

test("calls keep their order while one of them waits for the schema", async () => {
  const entity = await world.spawn();
  await define("struct Late { n: int; }");
  const [, , before] = await Promise.all([
    world.set(entity, { Late: { n: 1 } }),
    refused(world.set(entity, { Never: true }), "unknown_component"),
    world.get(entity),
    world.despawn(entity),
  ]);
  assert.deepEqual(before.components, { Late: { n: 1 } });
});

test("after a migration reads go on, and values for the old layout are refused once", async () => {
  await define("enum Mood : ubyte { Calm, Angry } struct Mind { mood: Mood; n: int; }");
  const entity = await world.spawn({ Mind: { mood: "Angry", n: 1 } });
  const old = await world.query({ components: ["Mind"] });
  const migrate = (type) =>
    define(
      `enum Mood : ubyte { Calm, Dead, Angry } struct Mind { n: ${type}; mood: Mood; }`,
      "--migrate",
    );

  await migrate("long");
  await refused(world.set(entity, { Mind: { n: 2 } }), "schema_changed");
  await world.set(entity, { Mind: { mood: "Calm", n: 2 } });
  await world.set(old, { Mind: old.column("Mind") });
  const read = async () => (await world.get(entity, { components: ["Mind"] })).components.Mind;
  assert.deepEqual(await read(), { n: 1n, mood: "Angry" });

  const watch = await world.watch({ components: ["Mind"] });
  await watch.next();
  await migrate("double");
  assert.deepEqual(await read(), { n: 1, mood: "Angry" });
  const { value: update } = await watch.next();
  assert.deepEqual([update.reset, update.added.at(0).components.Mind.n], [true, 1]);
});

test("an enum's new values are known by name, to write and to read", async () => {
  const withValues = (values) =>
    define(
      `enum Hue : ubyte { ${values} } struct Paint { hue: Hue; } table Art { hue: Hue; n: int; }`,
    );
  await withValues("Red");
  const entity = await world.spawn({ Paint: {}, Art: {} });
  await withValues("Red, Green");
  await world.set(entity, { Paint: { hue: "Green" } });
  for (const [name, values] of [
    ["Paint", "Red, Green, Blue"],
    ["Art", "Red, Green, Blue, Grey"],
  ]) {
    const hue = values.split(" ").at(-1);
    await withValues(values);
    await ctl("set", entity, `${name}={"hue":"${hue}"}`);
    assert.equal((await world.get(entity, { components: [name] })).components[name].hue, hue);
  }
});

test("a limited token gets all that it may read, with no error", async (t) => {
  await define("struct Shown { n: int; } table Secret { text: string; }");
  const entity = await world.spawn({ Shown: { n: 1 }, Secret: "x" }, { name: "spy" });
  const viewer = await connectFor(t, { address, token: limited });
  assert.deepEqual(viewer.server.rights, { token: "viewer", read: ["Shown"], write: [], may: [] });
  const visible = { handle: entity, ttlMs: null, components: { Shown: { n: 1 } } };
  assert.deepEqual(await viewer.get(entity), visible);
  const names = (await viewer.components()).map(({ name }) => name);
  assert.deepEqual(names, ["a.Shown"]);
  await refused(viewer.query({ components: ["Secret"] }), "unknown_component");
  await refused(viewer.get("spy"), "access_denied");
});

test("a token with too many components to list does not seem to have none", async (t) => {
  const { rights } = (await connectFor(t, { address, token: wide })).server;
  assert.deepEqual([rights.read, rights.write], [null, []]);
});

test("clear empties a collection, and keeps it", async () => {
  const schema = 'include "ecsd.fbs"; table Bag (collection: "list") { items: [int]; }';
  await ctl("define", fileWith("bag.fbs", schema));
  const entity = await world.spawn({ Bag: [1, 2] });
  await world.clear(entity, "Bag");
  assert.deepEqual((await world.get(entity)).components, { Bag: [] });
  await world.despawn(entity);
});
