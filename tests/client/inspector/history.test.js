import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  enter,
  eventually,
  field,
  holds,
  inspect,
  inUrl,
  openUrl,
  requestsTo,
  shows,
} from "./support/page.js";
import { lineLocator, linesOf, listsEffects, markup, startRecorded } from "./support/past.js";
import { bin, startDaemon, startInspector, startWorld } from "./support/programs.js";

const offerRestore = (page, text) =>
  lineLocator(page).filter({ hasText: text }).getByRole("button").click();
const confirmRestore = (page) => page.locator("#restore-confirm").click();

test("the history says who changed what, as text, and keeps up with few searches", async (t) => {
  const world = await startRecorded(t);
  await world.spawn("hero", "Health.hp=10", "Spot");
  await world.ctl("--as", markup, "set", "hero", "Health.hp=3", "--note", `tick=7 ${markup}`);
  await world.ctl("--as", "bard", "set", "hero", `Label=${markup}`);
  const page = await inspect(t, world, "entity=hero");
  const searches = requestsTo(page, "history");
  await shows(page, ".card[aria-label=Spot] header", /sampled every 0.01s/);
  assert.equal(searches.length, 0);

  await page.keyboard.press("h");
  const first = [
    `bard: add Label {"text":"${markup}"}`,
    `${markup}: tick=7 ${markup} Health hp: 10 -> 3`,
    `maker: spawn test.Health={"hp":10,"max":0} test.Spot={"x":0.0,"y":0.0} rename null -> "hero"`,
  ];
  await eventually(() => linesOf(page), first);
  assert.equal(await page.locator("#panel img").count(), 0);

  // An edit by hand is journaled, though its component is sampled.
  await enter(page, "Spot.x", "5");
  await holds(page, "Spot.x", "5");
  await world.repeat(20, "--as", "medic", "update", "hero", "Health.hp += 1");
  const healing = Array.from({ length: 20 }, (_, i) => `medic: Health hp: ${22 - i} -> ${23 - i}`);
  await eventually(() => linesOf(page), [...healing, "inspector: Spot x: 0.0 -> 5.0", ...first]);
  assert.ok(searches.length < 10, `${searches.length} searches`);
});

test("samples share a line, older lines come on request, and a chart keeps a dip", async (t) => {
  const world = await startRecorded(t);
  await world.spawn("hero", "Health.hp=50", "Facing", "Spot");
  await world.ctl("--as", "snake", "set", "hero", "Health.hp=-7");
  await world.repeat(60, "--as", "medic", "update", "hero", "Health.hp += 1");
  // An interval apart, so that there are more samples than the first search asks for.
  for (let x = 1; x <= 60; x++) await sleep(10).then(() => world.ctl("set", "hero", `Spot.x=${x}`));
  await eventually(() => world.ctl("history", "hero", "Spot.x"), /"new":60/);
  const page = await inspect(t, world, "entity=hero&history=on");
  const samples = (await world.ctl("history", "hero")).match(/"kind":"sample"/g).length;
  await eventually(
    async () => (await linesOf(page)).slice(0, 2),
    [`${samples} samples: Spot {"x":60.0,"y":0.0}`, "medic: Health hp: 52 -> 53"],
  );

  await page.locator("#history-older").click();
  await page.locator("#history-older").waitFor({ state: "hidden" });
  const lines = await linesOf(page);
  assert.equal(lines.length, 63);
  assert.equal(lines.at(-2), "snake: Health hp: 50 -> -7");

  await field(page, "History of").selectOption("Spot");
  await eventually(async () => (await linesOf(page))[0] ?? "", /^1 sample: Spot x: .* -> 60.0$/);
  await world.ctl("set", "hero", "Spot.x=61");
  await eventually(
    async () => (await linesOf(page)).slice(0, 2).map((line) => line.split(" ").at(-1)),
    ["61.0", "60.0"],
  );
  assert.doesNotMatch((await linesOf(page))[2], /-> 60.0$/);

  await field(page, "Field to chart").selectOption("Health.hp");
  await page.getByRole("img", { name: "Health.hp, from -7 to 53" }).waitFor();
  const series = requestsTo(page, "series");
  await field(page, "Period of the chart").selectOption("1h");
  await eventually(() => series.at(-1)?.searchParams.get("since"), "1h");
  await page.getByRole("img", { name: "Health.hp, from -7 to 53" }).hover();
  await shows(page, "#chart-value", "none");
});

test("a despawned entity is restored from its history, after its plan is shown", async (t) => {
  const world = await startRecorded(t);
  await world.spawn("hero", "Health.hp=10");
  await world.spawn(markup);
  await world.spawn("sword", "Inside.parent=hero");
  await world.spawn("shield", "Inside.parent=hero");
  await world.ctl("--as", "snake", "set", "hero", "Health.hp=3");
  await world.ctl("set", "sword", `Inside.parent=${markup}`);
  await world.ctl("--as", "reaper", "despawn", "hero");
  const page = await inspect(t, world, "entity=hero&history=on");
  await shows(page, "#panel-error", /no entity is named/);

  await offerRestore(page, "snake");
  await listsEffects(page, [
    "hero (0v1) comes back under a new handle",
    `sword (2v1) has changed hands, and stays in ${markup} (1v1)`,
    "shield (3v1) comes back under a new handle",
  ]);
  await shows(
    page,
    "#restore-summary",
    /^This would restore 2 entities to sequence 5, .* leaves 1/,
  );
  await page.getByRole("button", { name: "Cancel" }).click();
  assert.equal(await world.ctl("query", "--count"), "2");

  await offerRestore(page, "snake");
  await page.getByLabel("Take back").check();
  await shows(page, "#restore-summary", /^This would restore 3 entities/);
  await confirmRestore(page);
  await shows(page, "#restore-summary", /^Restored 3 entities/);
  const hero = await world.get("hero");
  assert.equal((await world.get("sword")).components["test.Inside"].parent, hero.entity);
  await page.locator("#restore-close").click();
  await holds(page, "Health.hp", "10");
  assert.equal(inUrl(page, "entity"), hero.entity);

  // Its new history leads back to the old one, whose lines restore the same entity.
  await lineLocator(page).getByRole("link", { name: "0v1" }).click();
  await offerRestore(page, "snake");
  await page.getByLabel("As it was after").check();
  await listsEffects(page, ["hero (0v1) gets back its Health"]);
  await confirmRestore(page);
  await page.locator("#restore-close").click();
  await holds(page, "Health.hp", "3");
  assert.equal(await world.ctl("query", "--count"), "4");
});

test("a search that waits for a reader holds up nothing, and goes with its panel", async (t) => {
  const world = await startRecorded(t, { flags: ["--max-readers", "1"] });
  await world.spawn("hero", "Health.hp=10");
  const page = await inspect(t, world, "entity=hero");
  await holds(page, "Health.hp", "10");
  // Nobody reads what it prints, so it keeps the one reader.
  const words = ["history", "hero", "--since", "1h", "--every", "1us", "--server", world.address];
  const hog = spawn(join(bin, "ecsctl"), words, { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => hog.kill());
  await once(hog.stdout, "readable");

  await page.keyboard.press("h");
  await shows(page, "#history-state", /readers are busy/);
  await enter(page, "Health.hp", "11");
  await eventually(async () => (await world.get("hero")).components["test.Health"].hp, 11);
  await page.locator("#close-panel").click();
  await eventually(async () => (await world.stats()).waiting_readers, 0);

  await page.goBack();
  await eventually(async () => (await world.stats()).waiting_readers, 1);
  hog.kill();
  await eventually(async () => (await linesOf(page))[0], "inspector: Health hp: 10 -> 11");
});

test("the page says why there is no history, and the read-only token gains none", async (t) => {
  const inMemory = await inspect(t, await startWorld(t), "entity=hero&history=on");
  await shows(inMemory, "#history-state", /--memory/);
  // No server of release 1.0 is at hand, so its features are put into the greeting.
  await inMemory.addInitScript(() => {
    const { parse } = JSON;
    JSON.parse = (text) => parse(text, (key, value) => (key === "features" ? ["journal"] : value));
  });
  await inMemory.reload();
  await shows(inMemory, "#history-state", /too old/);

  const [main, reader] = ["a-long-enough-token", "one-that-only-reads"];
  const world = await startRecorded(t, {
    variables: { ECSD_TOKEN: main, ECSD_READ_TOKEN: reader },
  });
  await world.spawn("hero", "Health.hp=10");
  const { url } = await startInspector(t, world, { ECSD_TOKEN: main });
  const page = await openUrl(t, `${url}/#entity=hero&history=on&token=${reader}`);
  await shows(page, "#history-state", /does not allow history/);
  for (const [route, method] of [
    ["history?tail=1", "GET"],
    ["changes?around=0", "GET"],
    ["series?field=Health.hp", "GET"],
    ["restore?at=2&dry_run=1", "POST"],
    ["restore?at=2", "POST"],
  ]) {
    const ask = (token) =>
      fetch(`${url}/api/${route}&entity=hero`, {
        method,
        headers: { Authorization: `Bearer ${token}` },
      });
    assert.match((await (await ask(reader)).json()).code, /access_denied|read_only/);
    assert.equal((await ask(main)).status, 200);
  }
  const forMain = await openUrl(t, `${url}/#entity=hero&history=on&token=${main}`);
  await shows(forMain, "#history-lines > li:last-child .token-badge", /^main$/);
});

test("the history says that samples are gone", async (t) => {
  const world = await startRecorded(t);
  await world.spawn("hero", "Spot");
  await world.ctl("set", "hero", "Spot.x=1");
  await world.stop();
  const oldest = readdirSync(world.data).find((name) => name.startsWith("samples-"));
  const flags = ["--data", world.data];
  const later = await startDaemon(t, { flags });
  await later.ctl("set", "hero", "Spot.x=2");
  await later.stop();
  // As pruning would.
  rmSync(join(world.data, oldest));
  const again = await startDaemon(t, { flags });
  await shows(await inspect(t, again, "entity=hero&history=on"), "#history-notes", /are gone/);
});

test("on a replay, a poisoning is found in two key presses", async (t) => {
  const world = await startRecorded(t);
  await world.spawn("hero", "Health.hp=10", "Facing", "Spot");
  await world.spawn("wolf", "Facing");
  await world.ctl("--as", "snake", "set", "hero", "Health.hp=3", "--note", "poison");
  await world.ctl("--as", "mover", "set", "hero", "Facing.angle=1");
  await world.ctl("set", "hero", "Spot.x=1");
  await world.repeat(181, "update", "wolf", "Facing.angle += 1");
  await world.stop();
  const replay = await startDaemon(t, { flags: ["replay", world.data, "--serve"] });
  const page = await inspect(t, replay, "entity=hero");
  await holds(page, "Sequence", "187");

  await page.keyboard.press("[");
  await page.keyboard.press("[");
  await shows(page, "#sender", /^snake[^]*poison$/);
  await holds(page, "Health.hp", "3");
  await shows(page, "#changes-note", "3 changes");
  const ticks = () => page.locator("#change-ticks").getAttribute("d");
  assert.equal(await ticks(), "M11 0V1M21 0V1M27 0V1");

  await page.getByRole("button", { name: "Next change" }).click();
  await shows(page, "#sender", /^mover/);
  await page.keyboard.press("]");
  await shows(page, "#changes-note", "No later change");

  await field(page, "Changes of").selectOption("Health");
  await eventually(ticks, "M11 0V1M21 0V1");
  await page.keyboard.press("h");
  await lineLocator(page).filter({ hasText: "maker" }).getByRole("button", { name: "Go" }).click();
  await holds(page, "Health.hp", "10");
  await shows(page, "#history-lines > [aria-current]", /^maker/);
});

test("the server view says what fills the journal, and what to do if history is short", async (t) => {
  const world = await startRecorded(t, { flags: ["--retain-bytes", "1MiB"] });
  await world.ctl("--as", markup, "spawn", "--count", "20000", "Health.hp=1", "Spot");
  await world.ctl("--as", markup, "set", "0v1", `Label=${"long ".repeat(20_000)}`);
  const page = await inspect(t, world, "view=server");
  await shows(
    page,
    "[aria-label='Journal by component']",
    /Label\s+[\d.]+ KiB\s+\d+%[^]*Spot \(sampled\)/,
  );
  await shows(page, "[aria-label='Journal by client'] tbody tr >> nth=0", /^<img src=x>\s/);
  await shows(page, "#advice", /^At this rate, history will reach back only .* test.Label takes/);
  await shows(page, ".tile[aria-label='History reaches'] span", /of the 7 days asked for$/);
  await world.ctl("set", "0v1", "Spot.x=1");
  await shows(page, ".tile[aria-label=Samples]", /B\/s\s+.*B on disk/);
});
