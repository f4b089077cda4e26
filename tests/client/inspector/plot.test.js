import assert from "node:assert/strict";
import { test } from "node:test";

import { enter, eventually, field, holds, inspect, inUrl, shows } from "./support/page.js";
import { startWorld } from "./support/programs.js";

/** Where a point is on the page, for a plot of `box` whose axes have one scale. */
async function placeOf(page, [left, right, bottom, top], x, y) {
  const canvas = await page.locator("#canvas").boundingBox();
  const scale = Math.min(canvas.width / (right - left), canvas.height / (top - bottom));
  return [
    canvas.x + canvas.width / 2 + (x - (left + right) / 2) * scale,
    canvas.y + canvas.height / 2 - (y - (bottom + top) / 2) * scale,
  ];
}

/** How much paint there is within three pixels of a place on the page. */
const inkAt = (page, place) =>
  page.locator("#canvas").evaluate((canvas, [x, y]) => {
    const { left, top } = canvas.getBoundingClientRect();
    const { data } = canvas.getContext("2d").getImageData(x - left - 3, y - top - 3, 7, 7);
    return data.reduce((sum, byte, i) => sum + (i % 4 === 3 ? byte : 0), 0);
  }, place);

/** Its place on the canvas. Dots are far bluer than they are red, and the grid and labels are not. */
const firstDot = (page) =>
  page.locator("#canvas").evaluate((canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = data.findIndex(
      (red, i) => i % 4 === 0 && data[i + 3] > 200 && data[i + 2] - red > 100,
    );
    return { x: (at / 4) % width, y: Math.floor(at / 4 / width) };
  });

const boxOf = (page) => inUrl(page, "box").split(",").map(Number);

test("the plot draws fading trails, follows the world, pans, zooms and selects", async (t) => {
  const world = await startWorld(t);
  const path = Array.from({ length: 17 }, (_, i) => ({ x: 5 * i - 45, y: 15 }));
  await world.add([
    { name: "walker", components: { Position: path.at(-1), Path: path, Health: { hp: 1 } } },
    { name: "sitter", components: { Position: { x: -25, y: -25 } } },
    { name: "lost", components: { Position: { x: "NaN", y: "Infinity" } } },
  ]);
  const box = [-50, 50, -50, 50];
  const page = await inspect(t, world, `view=plot&box=${box}`);
  await shows(page, "#plot-note", "3 entities");
  await shows(page, "#legend", /^Path\s+1$/);
  const ink = async (x, y) => inkAt(page, await placeOf(page, box, x, y));

  const [old, recent] = [await ink(-35, 15), await ink(25, 15)];
  assert.ok(old > 0 && recent > 3 * old, `${old} then ${recent}`);
  assert.equal(await ink(25, -25), 0);
  await world.ctl("set", "sitter", "Position.x=25");
  await eventually(async () => [await ink(-25, -25), (await ink(25, -25)) > 0], [0, true]);
  // Its trail is of points, so once it has a Point the trail belongs to that.
  await world.ctl("set", "walker", "Point={}");
  await eventually(() => ink(25, 15), 0);
  await world.ctl("remove", "walker", "Point");
  await shows(page, "#legend", /^Path/);
  await page.getByRole("button", { name: "Trails" }).click();
  await eventually(async () => [await ink(25, 15), (await ink(35, 15)) > 0], [0, true]);

  // The point under the pointer stays there through a zoom, and moves with a drag.
  const [x, y] = await placeOf(page, box, 25, -25);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -500);
  await eventually(() => boxOf(page)[3] - boxOf(page)[2] < 40, true);
  await page.mouse.down();
  await page.mouse.move(x - 200, y - 100, { steps: 3 });
  await page.mouse.up();
  assert.ok(await page.locator("#panel").isHidden(), "a drag is not a click");
  await page.mouse.click(x - 200, y - 100);
  await holds(page, "name", "sitter");

  await field(page, "x axis").selectOption("Health.hp");
  await shows(page, "#plot-note", "1 entity");
  await field(page, "y axis").selectOption("Path.y");
  await page.reload();
  await shows(page, "#plot-note", "1 entity");
  await page.locator("#canvas").click({ position: await firstDot(page) });
  await holds(page, "name", "walker");
});

test("the fitted plot has no dot under its controls or its key", async (t) => {
  const world = await startWorld(t);
  // Integers have no common scale, so these fill the plot to its corners.
  const grid = Array.from({ length: 400 }, (_, i) => ({ hp: i % 20, max: Math.floor(i / 20) }));
  await world.add(grid.map((Health) => ({ components: { Health } })));
  const page = await inspect(t, world, "view=plot&x=Health.hp&y=Health.max");
  await shows(page, "#plot-note", "400 entities");
  const hasDotsUnder = (id) =>
    page.locator("#canvas").evaluate((canvas, cover) => {
      const { left, top } = canvas.getBoundingClientRect();
      const { x, y, width, height } = document.getElementById(cover).getBoundingClientRect();
      const { data } = canvas.getContext("2d").getImageData(x - left, y - top, width, height);
      return data.some((red, i) => i % 4 === 0 && data[i + 3] > 200 && data[i + 2] - red > 100);
    }, id);
  const covered = () => Promise.all(["canvas", "plot-tools", "plot-key"].map(hasDotsUnder));
  await eventually(covered, [true, false, false]);
  await page.setViewportSize({ width: 360, height: 640 });
  await eventually(covered, [true, false, false]);
});

test("a crowded plot says that it is a sample, and is complete once zoomed in", async (t) => {
  const world = await startWorld(t);
  const path = JSON.stringify(Array.from({ length: 60 }, (_, x) => ({ x, y: x % 2 })));
  await world.ctl("spawn", "--count", "900000", "Position");
  await world.ctl("spawn", "--count", "100000", "Position.x=59", `Path=${path}`);
  await world.ctl("spawn", "--name", "hermit", "Position.x=500", "Position.y=0.5");
  const page = await inspect(t, world, "view=plot");
  const scene = await fetch(new URL("api/plot?x=Position.x&y=Position.y", page.url()));
  assert.ok(scene.ok && (await scene.arrayBuffer()).byteLength < 4 << 20);
  await shows(
    page,
    "#plot-note",
    /^Sample: 50,000 of 1,000,001 entities\nSample: 2,000 of 100,000 trails\nThe newest 50 points/,
  );

  await page.evaluate(() => (location.hash = "view=plot&box=490,510,-9.5,10.5"));
  await shows(page, "#plot-note", "1 entity near this view, of 1,000,001");
  await page.locator("#canvas").click({ position: await firstDot(page) });
  await holds(page, "name", "hermit");
});

test("a region shows what its centre sees, follows it, and says when it has gone", async (t) => {
  const world = await startWorld(t);
  const at = (name, x, tag) => ({ name, components: { Position: { x, y: 5 }, ...tag } });
  const enemy = { Enemy: {} };
  await world.add([at("hero", 5), at("near", 12, enemy), at("far", 45, enemy)]);
  const box = [-50, 50, -50, 50];
  const where = encodeURIComponent('Enemy and distance("hero"->Position, Position) <= 20');
  const page = await inspect(t, world, `view=plot&box=${box}&where=${where}`);
  const inked = (...places) =>
    Promise.all(
      places.map(async ([x, y]) => (await inkAt(page, await placeOf(page, box, x, y))) > 1500),
    );
  await shows(page, "#plot-note", "Within 20 of hero\n1 entity");
  // The centres, the tops of the outlines, and the enemies.
  const places = [
    [5, 5],
    [36, 5],
    [5, 25],
    [36, 25],
    [12, 5],
    [45, 5],
  ];
  await eventually(() => inked(...places), [true, false, true, false, true, false]);
  await world.ctl("set", "hero", "Position.x=36");
  await eventually(() => inked(...places), [false, true, false, true, false, true]);
  await world.ctl("set", "far", "Position.x=90");
  await shows(page, "#plot-note", "Within 20 of hero\n0 entities");
  await world.ctl("remove", "hero", "Position");
  await shows(page, "#plot-note", "The centre, hero, has no place in this plot\n0 entities");
  await world.ctl("despawn", "hero");
  await shows(page, "#plot-note", /no entity is named .hero./);
  assert.equal(await page.locator("#plot-region").isDisabled(), true);
});

test("Region centres the plot on the selected entity, and keeps it there", async (t) => {
  const world = await startWorld(t);
  await world.add([0, 10, 500].map((x) => ({ components: { Position: { x, y: x } } })));
  const page = await inspect(t, world, "view=plot&entity=0v1");
  await shows(page, "#plot-note", "3 entities");
  await page.locator("#plot-region").click();
  await holds(page, "$me", "0v1");
  await enter(page, "$reach", "30");
  await shows(page, "#plot-note", "Within 30 of 0v1\n2 entities");
  const before = await firstDot(page);
  await world.ctl("set", "0v1", "Position.x=-900");
  await shows(page, "#plot-note", "Within 30 of 0v1\n1 entity");
  assert.deepEqual(await firstDot(page), before);

  await world.ctl("despawn", "0v1");
  await shows(page, "#plot-note", "The centre, 0v1, is not alive\n0 entities");
  await enter(page, "where", "distance(Position, 1v1->Position) < 30 * 99");
  await shows(page, "#plot-note", "2 entities");
});
