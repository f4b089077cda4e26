import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  column,
  enter,
  eventually,
  holds,
  inspect,
  inUrl,
  requestsTo,
  shows,
} from "./support/page.js";
import { startWorld } from "./support/programs.js";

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
