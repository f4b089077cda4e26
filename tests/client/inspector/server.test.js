import assert from "node:assert/strict";
import { test } from "node:test";

import {
  column,
  enter,
  eventually,
  field,
  holds,
  inspect,
  inUrl,
  openUrl,
  shows,
} from "./support/page.js";
import {
  start,
  startDaemon,
  startInspector,
  startWorld,
  temporaryFolder,
} from "./support/programs.js";

test("the log is live, is filtered, and marks exactly what it missed", async (t) => {
  const world = await startWorld(t, {
    flags: ["--memory", "--log-lines", "10", "--log-rate", "1000"],
  });
  const write = (level, text) =>
    world.ctl("--as", "bard", "log", "--level", level, "--write", text);
  for (let i = 0; i < 12; i++) await write("info", `verse ${i}`);
  const [oldest] = (await world.ctl("log")).split("\n").map(JSON.parse);
  const page = await inspect(t, world, "view=log");
  const texts = () => page.locator(".entry .text").allInnerTexts();
  await eventually(async () => (await texts()).includes("verse 11"), true);
  const kept = (await world.ctl("log")).split("\n").map(JSON.parse);
  const [first] = await texts();
  const { line: number } = [oldest, ...kept].find(({ text }) => text === first);
  assert.ok(number > 2);
  await shows(page, ".marker", `${number - 1} lines missed`);

  await write("warn", "Wolves ahead");
  await write("error", "eaten by wolves");
  await write("info", "no wolves after all");
  await field(page, "text").fill("WOLVES");
  await eventually(texts, ["Wolves ahead", "eaten by wolves", "no wolves after all"]);
  await page.locator("#log-level").selectOption("warn");
  await eventually(texts, ["Wolves ahead", "eaten by wolves"]);
  await eventually(() => inUrl(page, "level"), "warn");
  await page.reload();
  await eventually(texts, ["Wolves ahead", "eaten by wolves"]);
});

test("the server view has memory, tables, clients and their rates", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--count", "3000", "Health");
  await world.ctl("spawn", "--count", "5", "Health", "Enemy");
  const trails = ["--server", world.address, "--count", "1", "--kind", "list"];
  await start(t, "ecsd_example_trails", trails);
  const page = await inspect(t, world, "view=server");

  await shows(page, ".tile[aria-label=Entities] strong", "3,007");
  await shows(page, ".tile[aria-label=Requests] strong", /^[1-9]\d*\/s$/);
  await shows(page, "[aria-label='Memory by component']", /Health\s+3,005\s+[\d.]+ KiB/);
  await shows(page, "[aria-label=Clients]", /trails\s+127\.0\.0\.1:\d+\s+None\s+[1-9]\d*\/s/);
  await field(page, "Tables").getByRole("button", { name: "Health", exact: true }).click();
  await shows(page, "#count", "3,000 entities");
});

test("the server view counts watch updates, and times their rounds", async (t) => {
  const world = await startWorld(t);
  const watching = ["watch", "--server", world.address, "--with", "Health", "--json"];
  await Promise.all([start(t, "ecsctl", watching), start(t, "ecsctl", watching)]);
  await world.ctl("spawn", "Health");
  const page = await inspect(t, world, "view=server");
  await shows(page, ".tile[aria-label='Watch updates']", /2 watches; 4 sent, [12] shared/);
  await shows(page, ".tile[aria-label='Watch rounds, p99'] strong", /^[1-9][\d.]* [nµm]?s$/);
});

test("a replay is scrubbed and stepped, and shows each request and its sender", async (t) => {
  const data = temporaryFolder();
  const world = await startWorld(t, { flags: ["--data", data] });
  await world.ctl("spawn", "--name", "hero", "Health.hp=10");
  await world.ctl("mark", "calm");
  await world.ctl("--as", "combat", "set", "hero", "Health.hp=3", "--note", "tick=7");
  await world.ctl("--as", "reaper", "despawn", "hero");
  await world.stop();
  const replay = await startDaemon(t, { flags: ["replay", data, "--serve"] });
  const page = await inspect(t, replay, "entity=hero");
  await shows(page, "#access", "Replay");
  await shows(page, "#sender", /^reaper/);
  await shows(page, "#panel-error", /hero/);

  await page.getByRole("button", { name: "calm" }).click();
  await holds(page, "Health.hp", "10");
  assert.equal(await field(page, "Health.hp").isEditable(), false);
  await page.keyboard.press(".");
  await holds(page, "Health.hp", "3");
  await shows(page, "#sender", /^combat[^]*tick=7$/);
  await shows(page, "#request", /set.*Health/i);

  await field(page, "Sequence").fill("0");
  await shows(page, "#count", "0 entities");
  await enter(page, "Sequence, label or time", "storm");
  await shows(page, "#sender", /storm/);
  await replay.ctl("seek", "calm");
  await holds(page, "Health.hp", "10");
  await holds(page, "Sequence", "2");

  // Another tool undoes the page's step before the page's stream has seen it.
  await page.locator("#step-on").click();
  await holds(page, "Sequence", "3");
  await replay.ctl("seek", "calm");
  await holds(page, "Sequence", "2");

  // An entity comes back at the very moment at which it was last shown.
  await page.locator("#step-on").click();
  await holds(page, "Health.hp", "3");
  await page.locator("#step-on").click();
  await shows(page, "#panel-error", /despawned|stale/);
  await page.locator("#step-back").click();
  await holds(page, "Health.hp", "3");
});

/** A replay in which `wolf` dies early, and the marks `first` and `second` are one step apart. */
async function startReplay(t) {
  const data = temporaryFolder();
  const world = await startWorld(t, { flags: ["--data", data] });
  await world.add([{ name: "wolf" }, { name: "hero", components: { Target: { entity: "wolf" } } }]);
  await world.ctl("despawn", "wolf");
  await world.ctl("mark", "first");
  await world.ctl("set", "hero", "Account={}");
  await world.ctl("mark", "second");
  const filler = ["--server", world.address, ..."--count 1 --ticks 300 --tick-rate 0".split(" ")];
  await (
    await start(t, "ecsd_example_trails", filler)
  ).ended;
  await world.ctl("set", "hero", "Account.balance=123456.5");
  await world.stop();
  return startDaemon(t, { flags: ["replay", data, "--serve"] });
}

test("each of two close marks is reached by its own triangle", async (t) => {
  const page = await inspect(t, await startReplay(t));
  for (const [name, sequence] of [
    ["first", "3"],
    ["second", "4"],
    ["first", "3"],
  ]) {
    const { x, y, width, height } = await page.getByRole("button", { name }).boundingBox();
    await page.mouse.click(x + width / 2, y + height - 3);
    await holds(page, "Sequence", sequence);
  }
});

test("stepping a replay past a dead entity, or a link to one, logs nothing more", async (t) => {
  const replay = await startReplay(t);
  const page = await inspect(t, replay, "view=table");
  const deadHandles = async () => JSON.parse(await replay.ctl("stats")).stale_handles;
  for (const [entity, selector, dead, alive] of [
    ["0v1", "#panel-error", /0v1/, () => holds(page, "name", "wolf")],
    ["hero", ".stale", "stale", () => page.getByRole("link", { name: "wolf" }).waitFor()],
  ]) {
    await enter(page, "Sequence, label or time", "9");
    await holds(page, "Sequence", "9");
    const before = await deadHandles();
    await enter(page, "Go to entity", entity);
    await shows(page, selector, dead);
    for (let sequence = 8; sequence >= 2; sequence--) {
      await page.locator("#step-back").click();
      await shows(page, "#pulse", `sequence ${sequence}`);
    }
    await alive();
    assert.equal(await deadHandles(), before + 1);
  }
});

test("the log and the timeline are in the browser's zone", async (t) => {
  const replay = await startReplay(t);
  const inZone = (time) => new Date(Date.parse(time) + 345 * 60_000).toISOString().slice(11, 23);
  const [line] = (await replay.ctl("log")).split("\n").map(JSON.parse);
  const moment = JSON.parse(await replay.ctl("step", "0"));
  const page = await inspect(t, replay, "view=log");
  await shows(page, ".entry time >> nth=0", inZone(line.time));
  await shows(page, "#sender", new RegExp(`${inZone(moment.time)}\\+05:45`));
});

test("on a phone, clients' names and the timeline's request can be read", async (t) => {
  const page = await inspect(t, await startReplay(t), "view=server");
  await shows(page, "#request", /123456\.5/);
  const name = page.locator("[aria-label=Clients] td span", { hasText: "inspector" }).first();
  for (const width of [360, 390]) {
    await page.setViewportSize({ width, height: 740 });
    assert.equal(await name.evaluate((text) => text.getClientRects().length), 1);
    for (const selector of ["#request", "[aria-label=Clients]"]) {
      const fits = (box) =>
        box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight;
      assert.ok(await page.locator(selector).evaluate(fits), `${selector} at ${width}`);
    }
  }
});

test("a daemon that does not answer is not shown as live", async (t) => {
  const world = await startWorld(t);
  const page = await inspect(t, world, "view=server");
  const rate = ".tile[aria-label=Requests] strong";
  await shows(page, rate, /\/s$/);
  world.signal("SIGSTOP");
  await shows(page, "#status", "Not answering");
  await shows(page, rate, "…");
  world.signal("SIGCONT");
  await shows(page, "#status", world.address);
  await shows(page, rate, /\/s$/);
});

test("the server page shows the disk's free space, and that writes are refused", async (t) => {
  const world = await startWorld(t, { flags: ["--data", temporaryFolder()] });
  const page = await inspect(t, world, "view=server");
  const disk = ".tile[aria-label='Free on disk']";
  await shows(page, disk, /B\s+Writes are accepted/);
  // Filling a disk takes a volume of its own, so the fault is put into the statistics.
  await page.evaluate(() => {
    const { parse } = JSON;
    const full = { free_bytes: 3072, refuses_writes: true };
    JSON.parse = (text) =>
      parse(text, (key, value) => (Object.hasOwn(full, key) ? full[key] : value));
  });
  await shows(page, disk, /3 KiB\s+Full: writes are being refused/);
});

test("the token's dialog opens again after it has been closed", async (t) => {
  const variables = { ECSD_TOKEN: "a-long-enough-token" };
  const { url } = await startInspector(t, await startWorld(t, { variables }), variables);
  const page = await openUrl(t, url);
  await enter(page, "Token", "a-guess");
  await page.locator("#login-error").waitFor();
  await page.keyboard.type("a");
  await page.locator("#login-error").waitFor({ state: "hidden" });
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Unlock" }).click();
  await enter(page, "Token", variables.ECSD_TOKEN);
  await shows(page, "#count", "0 entities");
  assert.ok(await page.locator("#locked").isHidden());
});

test("the page recovers when the daemon restarts, with its world or another", async (t) => {
  const flags = ["--data", temporaryFolder()];
  const first = await startWorld(t, { flags });
  const { address } = first;
  await first.ctl("spawn", "--name", "hero", "Health.hp=1");
  const page = await inspect(t, first, "entity=hero");
  await holds(page, "Health.hp", "1");

  await first.stop();
  await shows(page, "#outage", /^Trying to reconnect/);
  assert.equal(await field(page, "Health.hp").isEditable(), false);
  const second = await startDaemon(t, { flags, address });
  await enter(page, "Health.hp", "2");
  await eventually(() => column(page, "number"), ["2", "0"]);

  await second.stop("SIGKILL");
  const third = await startWorld(t, { address });
  await third.ctl("spawn", "--name", "stranger", "Health.hp=5");
  await eventually(() => column(page, "name"), ["stranger"]);
  assert.ok(await page.locator("#panel").isHidden(), "the old handle is not taken for the new");
  await page.getByRole("button", { name: "Log" }).click();
  assert.equal(await page.locator(".marker", { hasText: "restarted" }).count(), 2);
});

test("the page recovers when ecsctl ui restarts", async (t) => {
  const world = await startWorld(t);
  const { url, stop } = await startInspector(t, world);
  const page = await openUrl(t, url);
  await shows(page, "#count", "0 entities");
  assert.equal(await stop("SIGINT"), 0);
  await page.locator("#outage").waitFor();
  await world.ctl("spawn");
  await startInspector(t, world, {}, new URL(url).host);
  await shows(page, "#count", "1 entity");
});

test("the trails example carries on after its daemon comes back empty", async (t) => {
  const first = await startDaemon(t);
  const example = await start(t, "ecsd_example_trails", [
    "--server",
    first.address,
    "--count",
    "2",
  ]);
  await first.stop("SIGKILL");
  const second = await startDaemon(t, { address: first.address });
  await eventually(() => second.ctl("query", "--count"), "11");
  assert.equal(await example.stop(), 0);
});
