import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { column, enter, eventually, field, holds, inspect, shows } from "./support/page.js";
import { startWorld, temporaryFolder } from "./support/programs.js";

test("every kind of component is edited in place, and 64-bit integers stay exact", async (t) => {
  const world = await startWorld(t);
  const quest = { title: "Go", odds: "-0.0", steps: ["a"], reward_type: "Gold" };
  const components = {
    Health: { hp: 1, max: 2 },
    Account: { id: "9007199254740993", debt: "-9223372036854775807" },
    Traits: {},
    Burning: { damage: 0.1 },
    Label: "old",
    Bag: ["1", "9007199254740993"],
    Path: [{ x: 1, y: 2 }],
    Recent: [1, 2],
    Slots: [1, 2],
    Quest: { ...quest, reward: { coins: "18446744073709551615" } },
    Enemy: {},
  };
  await world.add([{ name: "hero", components }]);
  const page = await inspect(t, world, "view=table&entity=hero");
  const stored = (name, expected) =>
    eventually(async () => (await world.get("hero")).components[`test.${name}`], expected);

  await holds(page, "Account.id", "9007199254740993");
  await holds(page, "Burning.damage", "0.1");
  await shows(page, "#grid-rows", /9007199254740993\s+-9223372036854775807/);
  await enter(page, "Account.id", "18446744073709551615");
  await stored("Account", { id: "18446744073709551615", debt: "-9223372036854775807", balance: 0 });

  await field(page, "Traits.side").selectOption("Foe");
  await field(page, "Traits.awake").click();
  await enter(page, "Traits.rights", "Read Write");
  await enter(page, "Traits.home.y", "2.5");
  await enter(page, "Traits.armour[1]", "200");
  const home = { x: 0, y: 2.5 };
  await stored("Traits", {
    side: "Foe",
    awake: true,
    rights: "Read Write",
    home,
    armour: [0, 200],
  });
  await enter(page, "Burning.damage", "1e-7");
  await stored("Burning", { damage: 1e-7 });
  await field(page, "Label.text").fill('{"two"');
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("lines\n");
  await stored("Label", { text: '{"two"\nlines' });

  await enter(page, "Push to Bag", "18446744073709551613");
  await holds(page, "Bag[2]", "18446744073709551613");
  await field(page, "Erase Bag[0]").click();
  await stored("Bag", { items: ["9007199254740993", "18446744073709551613"] });
  await enter(page, "Path[0].y", "-4");
  await stored("Path", { points: [{ x: 1, y: -4 }] });
  await enter(page, "Push to Recent", "3");
  await stored("Recent", { items: [2, 3] });
  await enter(page, "Push to Slots", "3");
  await shows(page, "[aria-label=Slots] .error", /test\.Slots/);

  await enter(page, "Quest.steps[0]", "b");
  await stored("Quest", { ...quest, odds: -0, steps: ["b"], reward: components.Quest.reward });
  await field(page, "Edit Quest as JSON").click();
  await field(page, "Quest as JSON").fill('{"title": "Stay", "odds": 1}');
  await page.getByRole("button", { name: "Apply" }).click();
  await stored("Quest", { title: "Stay", odds: 1 });

  await field(page, "Remove Enemy").click();
  await stored("Enemy", undefined);
  await enter(page, "Add a component", "Position");
  await stored("Position", { x: 0, y: 0 });
  await holds(page, "Add a component", "");
  await enter(page, "Add a component", "health");
  await page.locator("#panel-error").waitFor();
  await stored("Health", { hp: 1, max: 2 });
});

test("an edit outlasts live updates, and a refused one changes nothing", async (t) => {
  const world = await startWorld(t);
  const items = Array.from({ length: 20 }, (_, i) => String(100 + i));
  await world.add([{ name: "hero", components: { Health: { hp: 1, max: 2 }, Bag: items } }]);
  const page = await inspect(t, world, "entity=hero");

  await field(page, "Health.hp").fill("1.5");
  await world.ctl("set", "hero", "Health.hp=8", "Health.max=9");
  await holds(page, "Health.max", "9");
  await holds(page, "Health.hp", "1.5");
  await page.keyboard.press("Enter");
  await shows(page, "[aria-label=Health] .error", /Health\.hp.*1\.5/);
  await page.keyboard.press("Escape");
  await holds(page, "Health.hp", "8");

  await field(page, "Newer elements of Bag").click();
  await holds(page, "Bag[9]", "109");
  await field(page, "Bag[9]").fill("7");
  await page.keyboard.press("Tab");
  const bag = { items: items.map((item, index) => (index === 9 ? "7" : item)) };
  const edited = { "test.Health": { hp: 8, max: 9 }, "test.Bag": bag };
  await eventually(async () => (await world.get("hero")).components, edited);

  await enter(page, "ttl", "1h");
  await eventually(async () => (await world.get("hero")).ttl ?? "", /^3[56]\d\d/);
  await field(page, "Template").selectOption("Grunt");
  await page.getByRole("button", { name: "Spawn", exact: true }).click();
  await holds(page, "Health.hp", "7");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Despawn" }).click();
  await eventually(() => column(page, "name"), ["hero"]);
});

test("the entity follows a migration, and a huge value is left out", async (t) => {
  const world = await startWorld(t);
  const file = join(temporaryFolder(), "mood.fbs");
  writeFileSync(file, "struct Mood { joy: int; }");
  await world.ctl("define", file);
  await world.add([{ name: "hero", components: { Mood: { joy: 3 }, Label: "x".repeat(2 << 20) } }]);
  const page = await inspect(t, world, "view=table&entity=hero");
  await shows(page, ".card[aria-label=Label]", /2 MiB: too large/);
  await shows(page, "#grid-rows", /\(large\)/);

  writeFileSync(file, "struct Mood { fear: double; joy: long; }");
  await world.ctl("define", "--migrate", file);
  await enter(page, "Mood.fear", "2.5");
  await eventually(() => column(page, "number"), ["2.500", "3"]);
});

test("a handle is a link until its entity goes, and is then shown as stale", async (t) => {
  const world = await startWorld(t);
  const components = { Target: { entity: "wolf" }, Friends: ["cat"], Quest: { giver: "wolf" } };
  await world.add([{ name: "hero", components }, { name: "wolf" }, { name: "cat" }]);
  const page = await inspect(t, world, "entity=hero");

  await page.getByRole("link", { name: "cat" }).click();
  await holds(page, "name", "cat");
  await page.goBack();
  await eventually(() => page.getByRole("link", { name: "wolf" }).count(), 2);
  const wolf = (await world.get("wolf")).entity;
  await world.ctl("despawn", "wolf");
  await world.ctl("spawn", "--name", "heir");
  await shows(page, "[aria-label=Target] .stale", "stale");
  await shows(page, "[aria-label=Quest] .stale", "stale");
  assert.deepEqual(await page.getByRole("link").allInnerTexts(), ["cat →"]);

  await enter(page, "Target.entity", "heir");
  await page.getByRole("link", { name: "heir" }).waitFor();
  assert.equal(JSON.parse(await world.ctl("stats")).stale_handles, 1, "it asks only once");
  await enter(page, "Go to entity", wolf);
  await shows(page, "#panel-error", /stale handle .* despawned/);
});

test("what is not there yet appears once it is, and waiting for it is not logged", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--name", "hero", "Target.entity=2v1");
  const page = await inspect(t, world, "view=table&entity=hero");
  await shows(page, "[aria-label=Target] .stale", "never issued");
  await world.ctl("spawn", "--count", "2");
  await page.getByRole("link", { name: "2v1" }).waitFor();

  await enter(page, "where", 'Target.entity != "wolf"');
  await shows(page, "#query-error", /no entity is named "wolf"/);
  await enter(page, "Go to entity", "wolf");
  await shows(page, "#panel-error", /no entity is named "wolf"/);
  await world.ctl("spawn", "--name", "wolf");
  await holds(page, "name", "wolf");
  await eventually(() => column(page, "name"), ["hero"]);
  assert.equal(await page.locator(".error:visible").count(), 0);
  assert.equal(JSON.parse(await world.ctl("stats")).refused, 0);

  await enter(page, "Go to entity", "4v1");
  await shows(page, "#panel-error", /4v1/);
  await world.ctl("spawn", "--name", "cub");
  await holds(page, "name", "cub");
});

test("markup in names, values and log lines stays text", async (t) => {
  const world = await startWorld(t);
  const markup = '<img src=x onerror="document.title=1"><b>&amp;';
  await world.add([{ name: markup, components: { Label: markup, Target: { entity: markup } } }]);
  await world.ctl("--as", "<b>me</b>", "log", "--write", markup);
  const page = await inspect(t, world, new URLSearchParams({ entity: markup }));

  await holds(page, "name", markup);
  await holds(page, "Label.text", markup);
  await eventually(() => column(page, "name"), [markup]);
  await shows(page, "#panel a", `${markup} →`);
  await enter(page, "with", "<b>x</b>");
  await shows(page, "#query-error", /<b>x<\/b>/);
  await page.getByRole("button", { name: "Log" }).click();
  await shows(page, ".entry:has(.source:text-is('<b>me</b>')) .text", markup);
  assert.equal(await page.locator("main :is(img, b)").count(), 0);
});

test("a card's buttons have a contrast of 4.5 to 1, in both themes", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--name", "hero", "Bag=[1]");
  const page = await inspect(t, world, "view=table&entity=hero");
  /** As WCAG 2 defines it. */
  function contrastOf(button) {
    const channels = (colour) => colour.match(/\d+/g).slice(0, 3).map(Number);
    const { color, opacity } = getComputedStyle(button);
    const ground = channels(getComputedStyle(document.body).backgroundColor);
    const ink = channels(color).map((level, i) => ground[i] + (level - ground[i]) * opacity);
    const [a, b] = [ink, ground].map((levels) =>
      levels
        .map((level) => level / 255)
        .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4))
        .reduce((sum, level, i) => sum + level * [0.2126, 0.7152, 0.0722][i], 0.05),
    );
    return Math.max(a / b, b / a);
  }
  for (const theme of ["first", "second"]) {
    for (const label of ["Remove Bag", "Erase Bag[0]", "Edit Bag as JSON"]) {
      const contrast = await field(page, label).evaluate(contrastOf);
      assert.ok(contrast >= 4.5, `${label} has ${contrast} in the ${theme} theme`);
    }
    await page.keyboard.press("t");
  }
});
