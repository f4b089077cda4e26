// The preconditions of edits, through the routes that the page uses but with no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { exactJson } from "../../../client/inspector/web/core/format.js";
import { startInspector, startWorld } from "./support/programs.js";
import { startRelay } from "./support/relay.js";

/** Gives its `url`, `read` and `edit`, which says "applied" or the code of its refusal. */
async function startRoutes(t, daemon) {
  const { url } = await startInspector(t, daemon);
  const read = async (entity) =>
    (await (await fetch(`${url}/api/entity?entity=${entity}`)).json()).rows[0];
  async function edit(entity, action, seen, operand, length = 0) {
    const search = new URLSearchParams({ entity, action, length });
    const response = await fetch(`${url}/api/edit?${search}`, {
      method: "POST",
      body: `${seen}\n${operand}`,
    });
    const { code, message } = await response.json();
    if (response.ok) return "applied";
    return code === "expectation_failed" ? code : `${code}: ${message}`;
  }
  return { url, read, edit };
}

/** What the page sends as the value that it saw. */
const seenOf = ({ components, fingerprints }, name) =>
  fingerprints[name] ? `${name}#${fingerprints[name]}` : `${name}=${exactJson(components[name])}`;

/** Random components, of the values that are hardest to compare. */
function generator(seed) {
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const pick = (...choices) => choices[below(choices.length)];
  const list = (most, make) => Array.from({ length: below(most + 1) }, make);
  const float = () => pick(0, "-0.0", 0.1, 1e-45, 3.4028235e38, 16777216, "nan", "inf", "-inf");
  const double = () => pick(float(), 5e-324, 1.7976931348623157e308, 1 / 3, 1e21);
  const int = () => pick(0, -2147483648, 2147483647);
  const ulong = () => pick("0", "9007199254740993", "18446744073709551615");
  const handle = () => pick(null, "0v1", "999v7");
  const point = () => ({ x: float(), y: float() });
  const text = () =>
    list(3, () => pick('"', "\\", "'", "\n", "\0", "#", "=", "é😀", " and ")).join("");
  return () => ({
    Position: point(),
    Health: { hp: int(), max: int() },
    Account: { id: ulong(), debt: pick("-9223372036854775808", "1"), balance: double() },
    Traits: {
      side: pick("Neutral", "Foe"),
      awake: pick(true, false),
      rights: pick(0, "Write", "Read Write"),
      home: point(),
      armour: [below(256), 255],
    },
    Target: { entity: handle() },
    Burning: { damage: float() },
    Label: pick(text(), text(), text().repeat(70_000)),
    Bag: list(8, ulong),
    Path: list(3, point),
    Recent: list(2, int),
    Friends: list(4, handle),
    Quest: { title: text(), odds: double(), giver: handle(), steps: list(2, text) },
  });
}

test("an edit applies if, and only if, the stored value is the one that was seen", async (t) => {
  const world = await startWorld(t);
  const components = generator(1);
  const names = Array.from({ length: 12 }, (_, i) => `e${i}`);
  const lines = names.map((name) => JSON.stringify({ name, components: components() }));
  await world.ctl("import", "--dangling", "keep", "-", { input: lines.join("\n") });
  const { read, edit } = await startRoutes(t, world);
  const rows = await Promise.all(names.map(read));

  for (const [i, row] of rows.entries()) {
    const other = rows[(i + 1) % rows.length];
    for (const [name, value] of Object.entries(row.components)) {
      const json = exactJson(value);
      const place = `${name}=${json.slice(0, 200)}`;
      const elements = name in row.lengths ? Object.values(value).find(Array.isArray) : [];
      for (const [index, element] of elements.entries()) {
        const operand = `${name}[${index}]=${exactJson(element)}`;
        const setElement = (length) => edit(row.entity, "set", operand, operand, length);
        assert.equal(await setElement(elements.length), "applied", place);
        assert.equal(await setElement(elements.length + 1), "expectation_failed", place);
      }
      if (name in other.components && exactJson(other.components[name]) !== json) {
        const outcome = await edit(row.entity, "remove", seenOf(other, name), name);
        assert.equal(outcome, "expectation_failed", place);
      }
      assert.equal(await edit(row.entity, "remove", seenOf(row, name), name), "applied", place);
      assert.equal(await edit(row.entity, "remove", seenOf(row, name), name), "expectation_failed");
    }
  }
});

test("a write between an edit's read and its request refuses the edit", async (t) => {
  const world = await startWorld(t);
  const long = "x".repeat(70_000);
  const components = { Recent: [1, 2], Label: long, Quest: { title: "first" } };
  await world.add([{ name: "hero", components }]);
  const relay = await startRelay(t, world);
  const { url, read, edit } = await startRoutes(t, relay);
  const hero = await read("hero");
  const set = (operand) => () => world.ctl("set", "hero", operand);
  const stored = async (name) => (await world.get("hero")).components[`test.${name}`];

  // The ring keeps its length and the element, which has another index now.
  relay.before("DCBA", set("Recent+=3"));
  const inRing = await edit(hero.entity, "set", "Recent[1]=2", `Recent[1]=${0x41424344}`, 2);
  assert.equal(inRing, "expectation_failed");
  assert.deepEqual(await stored("Recent"), { items: [2, 3] });

  relay.before("DCBA", set("Label=theirs"));
  const inText = await edit(hero.entity, "set", seenOf(hero, "test.Label"), "Label=DCBA");
  assert.equal(inText, "expectation_failed");
  assert.deepEqual(await stored("Label"), { text: "theirs" });

  // The edit is not applied and then taken back: the world's last change is the other client's.
  const sequence = async () =>
    (await (await fetch(`${url}/api/entity?entity=hero`)).json()).sequence;
  const before = await sequence();
  relay.before("DCBA", set('Quest={"title":"second"}'));
  const seenQuest = seenOf(hero, "test.Quest");
  const inDocument = await edit(hero.entity, "set", seenQuest, 'Quest={"title":"DCBA"}');
  assert.equal(inDocument, "expectation_failed");
  assert.equal((await stored("Quest")).title, "second");
  assert.equal(Number(await sequence()), Number(before) + 1);

  await world.ctl("rename", "hero", "");
  relay.before("DCBA", () => world.ctl("rename", hero.entity, "theirs"));
  const search = new URLSearchParams({ entity: hero.entity, action: "rename", name: "" });
  const renamed = await fetch(`${url}/api/edit?${search}`, { method: "POST", body: "DCBA" });
  assert.equal((await renamed.json()).code, "expectation_failed");
  assert.equal((await read(hero.entity)).name, "theirs");
});

test("an edit of a time to live is refused if another client has changed it", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--name", "spark");
  const { url, read } = await startRoutes(t, world);
  const { entity } = await read("spark");
  async function edit(ttl, body) {
    const search = new URLSearchParams({ entity, action: "ttl", ttl, slack_ms: 60_000 });
    const response = await fetch(`${url}/api/edit?${search}`, { method: "POST", body });
    return response.ok ? "applied" : (await response.json()).code;
  }
  assert.equal(await edit("3600s", "2h"), "expectation_failed");
  assert.equal(await edit("", "1h"), "applied");
  for (const stale of ["", "60s", "7200s"]) {
    assert.equal(await edit(stale, "none"), "expectation_failed");
  }
  assert.equal(await edit((await read("spark")).ttl, "none"), "applied");
  assert.equal((await read("spark")).ttl, undefined);
});
