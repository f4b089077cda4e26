import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  column,
  enter,
  eventually,
  field,
  holds,
  inspect,
  inUrl,
  requestsTo,
  shows,
} from "./support/page.js";
import { startInspector, startWorld, temporaryFolder } from "./support/programs.js";

async function type(page, keys) {
  for (const key of keys) await page.keyboard.press({ "\t": "Tab", "\n": "Enter" }[key] ?? key);
}

test("the table reaches the last of two million rows, and fetches only those near sight", async (t) => {
  const world = await startWorld(t);
  // Their height is past what a browser allows an element.
  await world.ctl("spawn", "--count", "2000000", "Health.hp=1");
  const last = await world.ctl("spawn", "--name", "omega", "Health.hp=2");
  const page = await inspect(t, world, "view=table");
  const requests = requestsTo(page, "rows");
  await shows(page, "#count", "2,000,001 entities");

  await page.locator("#grid").evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
  await eventually(async () => (await column(page, "name")).at(-1), "omega");
  const grid = await page.locator("#grid").boundingBox();
  const row = await page.locator("#grid-rows > *").last().boundingBox();
  assert.ok(Math.abs(row.y + row.height - grid.y - grid.height) <= 2, "it is wholly in sight");

  await page.locator("#grid").evaluate((box) => (box.scrollTop = box.scrollHeight / 2));
  await shows(page, "#visible-rows", /^rows 1,000,\d\d\d /);
  const top = Number(await eventually(async () => inUrl(page, "row") ?? "", /^1000\d\d\d$/));
  await page.mouse.move(grid.x + 50, grid.y + 200);
  await page.mouse.wheel(0, 3 * 28);
  await eventually(() => inUrl(page, "row"), String(top + 3));
  await page.reload();
  await eventually(async () => (await column(page, "entity"))[0]?.split("v")[0], String(top + 3));

  await page.locator("#grid").press("End");
  await shows(page, "#panel-title", last);
  await page.locator("#grid").press("Home");
  await shows(page, "#panel-title", /^0v/);

  assert.ok((await page.locator("#grid-rows > *").count()) < 30);
  assert.ok(requests.length > 0 && requests.every((url) => url.searchParams.get("limit") < 100));
});

test("Go to and Spawn scroll to their entity", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--count", "1100000");
  await world.ctl("spawn", "--name", "needle");
  await world.ctl("spawn", "--count", "1000");
  const page = await inspect(t, world, "view=table");
  const selected = () => page.locator("[aria-selected=true] .entity").allTextContents();
  await shows(page, "#count", "1,101,001 entities");

  await enter(page, "Go to entity", "needle");
  await eventually(selected, ["1100000v1"]);
  await page.locator("#grid").evaluate((grid) => (grid.scrollTop = 0));
  await eventually(selected, []);
  await enter(page, "Go to entity", "1100000v1");
  await eventually(selected, ["1100000v1"]);
  await page.getByRole("button", { name: "Spawn", exact: true }).click();
  await eventually(selected, ["1101001v1"]);
});

test("a query follows the world, lives in the URL, and says what is wrong with it", async (t) => {
  const world = await startWorld(t);
  await world.add([
    { name: "weak", components: { Health: { hp: 3 } } },
    { name: "strong", components: { Health: { hp: 90 } } },
    { name: "foe", components: { Health: { hp: 1 }, Enemy: {} } },
    { name: "rock", components: { Label: "grey" } },
  ]);
  const page = await inspect(t, world);
  await shows(page, "#count", "4 entities");

  await type(page, "/health\tEnemy\tHealth.hp < 10\n");
  await eventually(() => column(page, "name"), ["weak"]);
  await world.ctl("set", "strong", "Health.hp=4");
  await eventually(() => column(page, "name"), ["weak", "strong"]);
  await page.reload();
  await eventually(() => column(page, "number"), ["3", "0", "4", "0"]);
  await holds(page, "where", "Health.hp < 10");

  await enter(page, "where", "Health.hq < 10");
  await shows(page, "#query-error", /no field "hq"/);
  assert.deepEqual(await column(page, "name"), []);
  await page.goBack();
  await eventually(() => column(page, "name"), ["weak", "strong"]);
  assert.ok(await page.locator("#query-error").isHidden());
});

test("a filter's parameters get fields, and their values are never parsed", async (t) => {
  const world = await startWorld(t);
  const trick = 'x" or Label != "x';
  const at = (x, Label) => ({ Position: { x }, Label });
  await world.add([
    { name: "hero", components: at(0, "$5") },
    { name: "near", components: at(3, trick) },
    { name: "far", components: at(40, "12") },
  ]);
  const page = await inspect(t, world, "sort=-test.Position.x");
  const labels = () => page.locator("#parameters span").allTextContents();
  const names = () => column(page, "name");

  const where = 'distance(Position, $me->Position) < $r and Label != "$5" and $r > 0';
  await field(page, "where").fill(where);
  await eventually(labels, ["$me", "$r"]);
  await field(page, "$me").fill("hero");
  await enter(page, "$r", "ten");
  await shows(page, "#query-error", /column 37: expected a number/);
  await enter(page, "$r", "50");
  await eventually(names, ["far", "near"]);
  await enter(page, "$r", "10");
  await eventually(names, ["near"]);
  await shows(page, "#plot-note", "Within 10 of hero\n1 entity");

  await field(page, "where").fill("Label == $text");
  await enter(page, "$text", "12");
  await eventually(names, ["far"]);
  await enter(page, "$text", trick);
  await page.reload();
  await eventually(names, ["near"]);
  await holds(page, "$text", trick);
  await page.goBack();
  await eventually(names, ["far"]);
  await holds(page, "$text", "12");
});

test("a heading sorts the whole world, by any kind of component, for as long as it exists", async (t) => {
  const world = await startWorld(t);
  // 7 and 1000 share no factor, so each hp is there once.
  const hpOf = (i) => (i * 7 + 500) % 1000;
  await world.add([
    ...Array.from({ length: 1000 }, (_, i) => ({
      name: `hp${hpOf(i)}`,
      components: { Health: { hp: hpOf(i) }, Traits: { home: { y: -i } } },
    })),
    { name: "boss", ttl: "1h", components: { Enemy: {}, Bag: [1, 2], Quest: { odds: 0.5 } } },
  ]);
  const page = await inspect(t, world, "view=table");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const startsWith = (...names) =>
    eventually(async () => (await column(page, "name")).slice(0, names.length), names);
  const marks = () =>
    page.$$eval("[aria-sort]", (all) => all.map((each) => `${each.ariaLabel} ${each.ariaSort}`));
  const selected = () => page.locator("[aria-selected=true] .name").allTextContents();

  await button("Sort by Health hp").click();
  await startsWith("hp0", "hp1");
  assert.deepEqual(await marks(), ["Health hp ascending"]);
  await page.keyboard.press("Enter");
  await startsWith("hp999", "hp998");
  assert.deepEqual(await marks(), ["Health hp descending"]);
  await page.keyboard.type("j");
  await world.ctl("set", "hp3", "Health.hp=5000");
  await startsWith("hp3", "hp999");
  assert.deepEqual(await selected(), ["hp999"]);
  await page.keyboard.press("End");
  await eventually(selected, ["boss"]);
  await enter(page, "Go to entity", "hp400");
  await eventually(selected, ["hp400"]);
  await eventually(async () => inUrl(page, "row"), /^5\d\d$/);
  await page.reload();
  await eventually(selected, ["hp400"]);
  await page.keyboard.type("s ");
  await startsWith("hp500", "hp507");
  assert.deepEqual(await marks(), []);
  await page.goBack();
  await eventually(selected, ["hp400"]);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Enter");
  await startsWith("boss", "hp0", "hp1", "hp10");

  for (const [heading, choice, first] of [
    ["Traits", "Traits home.y", "hp493"],
    ["Also", "Enemy tag", "boss"],
    ["Also", "Bag length", "boss"],
    ["Also", "Quest odds", "boss"],
  ]) {
    await button(`Sort by one of ${heading}…`).click();
    await button(choice).click();
    await startsWith(first);
    assert.deepEqual(await marks(), [`${choice} ascending`]);
  }
  assert.match(await page.locator("#grid-rows > *").first().innerText(), /\d+s\s+0\.500/);

  const schema = readFileSync(new URL("support/kinds.fbs", import.meta.url), "utf8");
  const migrated = join(temporaryFolder(), "kinds.fbs");
  writeFileSync(migrated, schema.replaceAll("hp", "life"));
  await button("Sort by Health hp").click();
  await startsWith("hp0");
  await world.ctl("define", "--migrate", "--allow-loss", migrated);
  await shows(page, "#sort-lost:visible", /not sorted, because this world has no test.Health.hp/);
  await shows(page, "#count", "1,001 entities");
  await page.locator("#query-error").waitFor({ state: "hidden" });
  assert.deepEqual(await marks(), []);
  await button("Dismiss").click();
  assert.equal(inUrl(page, "sort"), null);
});

test("Go to finds the row that a sort gives, among ties, NaNs and absent values", async (t) => {
  const world = await startWorld(t);
  let seed = 1;
  const pick = (...choices) => choices[(seed = (seed * 48271) % 0x7fffffff) % choices.length];
  const maybe = (value) => pick(value, value, undefined);
  await world.add(
    Array.from({ length: 16 }, (_, i) => ({
      name: maybe(`${pick("a", "b")}${i}`),
      ttl: maybe(pick("1h", "2h")),
      components: {
        Position: maybe({ x: pick("nan", "nan", "-0.0", 0, 1, "-inf") }),
        Traits: maybe({ side: pick("Friend", "Foe"), awake: pick(true, false) }),
        Label: maybe(pick("", "a", "é")),
        Enemy: maybe({}),
        Bag: maybe(pick([], [1], [1, 2])),
        Quest: maybe({ title: maybe(pick("a", "b")), steps: pick([], ["a"]) }),
      },
    })),
  );
  const { url } = await startInspector(t, world);
  const read = async (parameters) => {
    const search = new URLSearchParams({ offset: 0, limit: 1, ...parameters });
    return (await fetch(`${url}/api/rows?${search}`)).json();
  };

  const keys = "@entity @name @ttl Position.x Traits.side Traits.awake Label Enemy len(Bag)";
  for (const key of [...keys.split(" "), "Quest.title", "len(Quest.steps)"]) {
    for (const sort of [key, `-${key}`]) {
      const query = { sort, where: "@entity != $sought", params: "sought=3v1" };
      const { rows } = await read({ ...query, limit: 16 });
      assert.equal(rows?.length, 15, sort);
      for (const [place, { entity }] of rows.entries()) {
        assert.equal((await read({ ...query, around: entity })).offset, place, `${sort} ${entity}`);
      }
    }
  }
  for (const around of ["3v1", "4v7", "nobody"]) {
    const query = { sort: "Label", where: "@entity != 3v1", offset: 2, around };
    assert.equal((await read(query)).offset, 2);
  }
  for (const sort of [
    "Position",
    "Bag",
    "Position.x, @name",
    "@name desc",
    "len(Bag) + len(Bag)",
  ]) {
    assert.ok((await read({ sort })).message, sort);
  }
  const { refused, stale_handles } = JSON.parse(await world.ctl("stats"));
  assert.deepEqual([refused, stale_handles], [0, 0]);
});

test("the keyboard reaches rows, fields, views and the theme", async (t) => {
  const world = await startWorld(t);
  await world.add(["a", "b", "c"].map((name) => ({ name, components: { Health: {} } })));
  const page = await inspect(t, world, "", { colorScheme: "dark" });
  await shows(page, "#count", "3 entities");

  await page.keyboard.type("jjjk");
  await holds(page, "name", "b");
  await type(page, "\n\t\t\tbee\n");
  await eventually(() => column(page, "name"), ["a", "bee", "c"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.locator("#panel").waitFor({ state: "hidden" });
  await page.keyboard.type("gc\n");
  await holds(page, "name", "c");

  await page.keyboard.press("4");
  await page.locator("#log").waitFor();
  await page.keyboard.press("?");
  await page.locator("#keys").waitFor();
  await page.keyboard.press("Escape");

  const isDark = () =>
    page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.equal(await isDark(), true);
  await page.locator("body").press("t");
  assert.equal(await isDark(), false);
  await page.reload();
  assert.equal(await isDark(), false);
  await page.locator("#log").waitFor();
});

test("a page asks for nothing while the world stands still, or while it is hidden", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--name", "one", "Position");
  const page = await inspect(t, world, "entity=one");
  await holds(page, "Position.x", "0");
  const requests = requestsTo(page, "");
  const quietFor = async (milliseconds) => {
    requests.length = 0;
    await sleep(milliseconds);
    return requests.length === 0;
  };
  await eventually(() => quietFor(700), true);

  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const inspectors = async () =>
    JSON.parse(await world.ctl("stats")).clients.filter(({ name }) => name === "inspector").length;
  assert.equal(await inspectors(), 2);
  await setHidden(true);
  await eventually(inspectors, 1);
  await world.ctl("set", "one", "Position.x=5");
  await holds(page, "Position.x", "0");
  await setHidden(false);
  await holds(page, "Position.x", "5");
});
