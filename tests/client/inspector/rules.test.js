import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { enter, eventually, field, holds, inspect, shows } from "./support/page.js";
import { startDaemon, startInspector } from "./support/programs.js";

const markup = "<img src=x>";

async function startRealm(t) {
  const world = await startDaemon(t);
  await world.ctl("define", fileURLToPath(new URL("support/rules.fbs", import.meta.url)));
  return {
    ...world,
    spawn: (name, ...values) => world.ctl("spawn", "--name", name, ...values),
    crowd: (count, ...values) => world.ctl("spawn", "--count", String(count), ...values),
    count: async (...flags) => Number(await world.ctl("query", "--count", ...flags)),
  };
}

const linesOf = async (page, selector) =>
  (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const effects = (page, expected) => eventually(() => linesOf(page, "dialog[open] li"), expected);
const askToDespawn = (page) => page.locator("#despawn").click();
const answer = (page, name) => page.locator("dialog[open]").getByRole("button", { name }).click();

test("the panel lists what points at an entity, and keeps up with it", async (t) => {
  const world = await startRealm(t);
  await world.spawn("hero");
  await world.spawn(markup, "Inside.parent=hero", 'Pals=["hero","hero"]');
  await world.crowd(7, "Aim.at=hero");
  const page = await inspect(t, world, "view=table&entity=hero");
  const holders = async () => (await linesOf(page, ".holders")).sort();
  await eventually(holders, [
    "Aim.at clear 7 entities 2v1 3v1 4v1 5v1 6v1 and 2 more",
    `Inside.parent despawn 1 entity ${markup}`,
    `Pals remove 1 entity ${markup}`,
  ]);

  await page.getByRole("button", { name: "7 entities" }).click();
  await shows(page, "#count", "7 entities");
  await world.ctl("despawn", "--with", "Aim");
  await eventually(async () => (await holders()).length, 2);

  await page.locator("#holders a").first().click();
  await holds(page, "name", markup);
  assert.equal(await page.locator("#holders").isVisible(), false);
});

test("a despawn first says all that it would do, at any depth", async (t) => {
  const world = await startRealm(t);
  await world.spawn("hero");
  await world.spawn("bag", "Inside.parent=hero");
  // It goes too, so it neither refuses nor loses anything.
  await world.spawn(markup, "Inside.parent=bag", "Member.guild=hero", 'Pals=["bag"]', "Aim.at=bag");
  await world.spawn("thief", "Aim.at=2v1", 'Pals=["bag","2v1"]');
  await world.spawn("flea", "Riding.mount=hero");
  await world.spawn("clerk", "Member.guild=bag");
  const page = await inspect(t, world, "view=table&entity=hero");
  const changes = [
    `It takes 2 entities along bag ${markup}`,
    "It clears Aim.at in 1 entity thief",
    "It removes elements from Pals of 1 entity thief",
    "It removes the component that has Riding.mount from 1 entity flea",
  ];
  const sorted = async () => (await linesOf(page, "dialog[open] li")).sort();

  await askToDespawn(page);
  await eventually(sorted, ["It is refused by Member.guild of 1 entity clerk", ...changes].sort());
  await answer(page, "Try anyway");
  await shows(page, "#panel-error", /clerk/);

  await world.ctl("despawn", "clerk");
  await askToDespawn(page);
  await eventually(sorted, changes.toSorted());
  assert.equal(await page.locator("#despawn-doubt").isVisible(), false);
  await page.keyboard.press("Escape");
  await askToDespawn(page);
  await answer(page, "Cancel");
  await askToDespawn(page);
  await eventually(sorted, changes.toSorted());
  assert.equal(await world.count(), 5);

  await answer(page, "Despawn");
  await shows(page, "#count", "2 entities");
});

test("a despawn that changes nothing else asks only a plain question", async (t) => {
  const world = await startRealm(t);
  await world.spawn("loner");
  await world.ctl("set", "loner", 'Inside={"parent":"loner"}', 'Member={"guild":"loner"}');
  const page = await inspect(t, world, "view=table&entity=loner");
  const asked = page.waitForEvent("dialog").then(async (dialog) => {
    await dialog.accept();
    return dialog.message();
  });
  await askToDespawn(page);
  assert.equal(await asked, "Despawn loner?");
  await shows(page, "#count", "0 entities");
});

test("a crowd of dependents is counted, and the page says that it was not checked", async (t) => {
  const world = await startRealm(t);
  await world.spawn("realm");
  await world.spawn("town", "Inside.parent=realm");
  await world.crowd(200_000, "Inside.parent=town");
  await world.spawn("mayor", "Member.guild=town");
  const page = await inspect(t, world, "view=table&entity=town");
  await shows(page, "#holders", /200,000 entities\s+2v1[\s\dv]+and 199,995 more/);
  const refusal = "It is refused by Member.guild of 1 entity mayor";

  await askToDespawn(page);
  await effects(page, [
    refusal,
    "It takes at least 200,000 entities along 2v1 3v1 4v1 5v1 6v1 and 199,995 more",
  ]);
  assert.equal(await page.locator("#despawn-doubt").isVisible(), true);
  await answer(page, "Cancel");

  await page.getByRole("link", { name: "realm →" }).click();
  await holds(page, "name", "realm");
  await askToDespawn(page);
  await shows(page, "dialog[open] ul", /mayor\s+It takes 200,001 entities along\s+town/);
  assert.equal(await page.locator("#despawn-doubt").isVisible(), true);
  await page.locator("dialog[open]").getByRole("link", { name: "mayor" }).click();
  await holds(page, "name", "mayor");
  assert.equal(await page.locator("dialog[open]").count(), 0);
});

test("a despawn admits it if too many of its dependents are in collections", async (t) => {
  const world = await startRealm(t);
  await world.spawn("chest");
  const gems = (await world.crowd(40, "Inside.parent=chest")).split("\n");
  await world.spawn("miser", `Pals=${JSON.stringify(gems)}`);
  const page = await inspect(t, world, "view=table&entity=chest");
  await askToDespawn(page);
  await shows(page, "dialog[open]", /from Pals of 1 entity\s+miser\s+There are too many/);
});

test("in random worlds, a preview counts what a simple model does", async (t) => {
  let state = 1;
  const below = (bound) => (state = (state * 48271) % 2147483647) % bound;
  const size = 40;
  const any = () => `${below(size)}v1`;
  const fields = { Inside: "parent", Riding: "mount", Aim: "at", Member: "guild" };
  for (let round = 0; round < 3; round++) {
    const world = await startRealm(t);
    const given = Array.from({ length: size }, (_, slot) => {
      const components = { Pals: Array.from({ length: below(3) }, any) };
      for (const [name, key] of Object.entries(fields))
        if (below(4)) components[name] = { [key]: any() };
      return { entity: `${slot}v1`, components };
    });
    await world.add(given);
    // An import chooses its own handles.
    const rows = (await world.ctl("export")).replaceAll("test.", "").split("\n").map(JSON.parse);
    const { url } = await startInspector(t, world);
    for (const { entity } of rows) {
      const family = new Set([entity]);
      for (const member of family) {
        for (const row of rows)
          if (row.components.Inside?.parent === member) family.add(row.entity);
      }
      const expected = {};
      for (const { components } of rows.filter((row) => !family.has(row.entity))) {
        for (const [name, value] of Object.entries(components)) {
          const path = name in fields ? `${name}.${fields[name]}` : name;
          if (
            Object.values(value)
              .flat()
              .some((one) => family.has(one))
          )
            expected[path] = (expected[path] ?? 0) + 1;
        }
      }
      const preview = await (await fetch(`${url}/api/despawn-preview?entity=${entity}`)).json();
      const found = Object.fromEntries(preview.holders.map(({ path, count }) => [path, count]));
      assert.deepEqual([preview.dependents.count, found], [family.size - 1, expected], entity);
    }
  }
});

test("an edit that breaks a key or a bound says which, and stays a draft", async (t) => {
  const world = await startRealm(t);
  await world.spawn("first", "Login.id=7");
  await world.spawn("hero", "Login.id=8");
  const page = await inspect(t, world, "view=table&entity=hero");

  await enter(page, "Add a component", "Level");
  await shows(page, "#panel-error", /Level\.n .* must be at least 1/);
  await enter(page, "Add a component", "Level.n=5");
  await enter(page, "Level.n", "100");
  await shows(page, ".draft", /“100” is not applied: .*must be at most 99[^]*\nDiscard$/);
  assert.equal(await page.getByRole("button", { name: "Try again" }).count(), 0);
  assert.equal(await field(page, "Level.n").getAttribute("aria-invalid"), "true");
  await field(page, "Level.n").press("Escape");

  await enter(page, "Login.id", "7");
  await shows(page, ".draft", /“7” is not applied: .*first/);
  await world.ctl("despawn", "first");
  await page.getByRole("button", { name: "Try again" }).click();
  await eventually(() => world.count("--where", "Login.id == 7 and Level.n == 5"), 1);
});

test("the dashboard lists the indexes, if there are any", async (t) => {
  const world = await startDaemon(t);
  const page = await inspect(t, world, "view=server");
  await shows(page, "[aria-label=Clients]", /inspector/);
  assert.equal(await field(page, "Indexes").isVisible(), false);

  await world.ctl("define", fileURLToPath(new URL("support/rules.fbs", import.meta.url)));
  await world.ctl("spawn", "Login.id=1");
  await shows(page, "[aria-label=Indexes]", /test\.Login\.id\s+unique\s+1\s+[\d.]+ \w*B/);
  await shows(page, "[aria-label=Indexes]", /test\.Spot\s+spatial/);
});
