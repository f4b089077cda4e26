// An edit applies only what its author confirmed, and only to the value that they saw.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { enter, eventually, field, holds, inspect, requestsTo, shows } from "./support/page.js";
import { startDaemon, startWorld, temporaryFolder } from "./support/programs.js";
import { startRelay } from "./support/relay.js";

/** In a request, this number is the bytes "DCBA". */
const marker = 0x41424344;

/** The page shows `hero`, who has these components. `wolf` is the next row. */
async function editHero(t, components, options) {
  const world = await startWorld(t, options);
  await world.add([{ name: "hero", components }, { name: "wolf" }]);
  const relay = options?.relayed && (await startRelay(t, world));
  const page = await inspect(t, relay || world, "view=table&entity=hero");
  await holds(page, "name", "hero");
  const stored = (name, expected) =>
    eventually(async () => (await world.get("hero")).components[`test.${name}`], expected);
  return { world, page, relay, stored };
}

async function type(page, label, text) {
  await field(page, label).selectText();
  await field(page, label).focus();
  await page.keyboard.type(text);
}

const choose = (page, name) => page.getByRole("button", { name, exact: true }).click();
const noNotes = (page) => eventually(() => page.locator(".draft").count(), 0);

/** Edits are sent in order, so once this one has been applied, no earlier one is still to come. */
async function settle(page, world) {
  await enter(page, "ttl", "9h");
  await eventually(async () => Boolean((await world.get("hero")).ttl), true);
}

test("a draft whose field goes away is kept, and is not applied", async (t) => {
  const quest = { title: "Go", steps: ["a", "b"] };
  const { world, page, stored } = await editHero(t, { Quest: quest, Label: "old" });

  await type(page, "Quest.steps[1]", "half");
  await world.ctl("set", "hero", 'Quest={"title":"Stay","steps":["z"]}');
  await shows(page, "[aria-label=Quest] .draft", /no longer there[^]*Was\s+b\s+Yours\s+half/);
  await page.keyboard.type("5");
  assert.ok(await page.locator("#server").isHidden(), "further typing is not taken for shortcuts");

  await type(page, "Label.text", "ne");
  await world.ctl("remove", "hero", "Label");
  await shows(page, "#drafts", /Label\.text \(hero\).*no longer there[^]*Yours\s+ne/);
  await settle(page, world);
  await stored("Quest", { title: "Stay", odds: 0, steps: ["z"] });
  await stored("Label", undefined);

  await world.ctl("set", "hero", "Label=new");
  await shows(page, "[aria-label=Label] .draft", /Was\s+old\s+Now\s+new\s+Yours\s+ne/);
  await choose(page, "Overwrite");
  await stored("Label", { text: "ne" });
});

test("a draft outlasts a change of schema and Back, and neither applies it", async (t) => {
  const { world, page, stored } = await editHero(t, { Health: { hp: 1, max: 2 } });
  await enter(page, "Go to entity", "wolf");
  await holds(page, "name", "wolf");
  await enter(page, "Go to entity", "hero");
  await type(page, "Health.hp", "4");

  const file = join(temporaryFolder(), "more.fbs");
  writeFileSync(file, "struct Mood { joy: int; }");
  await world.ctl("define", file);
  await world.ctl("set", "hero", "Mood={}");
  await holds(page, "Mood.joy", "0");
  await page.keyboard.type("5");
  writeFileSync(file, "namespace test; struct Health { hp: int; max: int; regen: int; }");
  await world.ctl("define", "--migrate", file);
  await holds(page, "Health.regen", "0");
  await page.keyboard.type("0");
  await holds(page, "Health.hp", "450");

  await page.evaluate(() => history.back());
  await holds(page, "name", "wolf");
  await shows(page, "#drafts", /Health\.hp \(hero\): “450” is not applied yet/);
  await page.evaluate(() => history.forward());
  await holds(page, "Health.hp", "450");
  await settle(page, world);
  await stored("Health", { hp: 1, max: 2, regen: 0 });
  await field(page, "Health.hp").press("Enter");
  await stored("Health", { hp: 450, max: 2, regen: 0 });
  await noNotes(page);
});

test("an element that has moved is not overwritten, though one can be pushed after it", async (t) => {
  const path = [
    { x: 0, y: 1 },
    { x: 0, y: 2 },
  ];
  const { world, page, stored } = await editHero(t, { Bag: [10, 20, 30], Path: path });
  await type(page, "Bag[1]", "21");
  await world.ctl("pop", "hero", "Bag");
  await page.keyboard.press("Enter");
  await shows(page, ".draft", /Was\s+20\s+Now\s+30\s+Yours\s+21/);
  await holds(page, "Bag[1]", "21");
  await page.keyboard.press("Enter");
  await settle(page, world);
  await stored("Bag", { items: ["20", "30"] });
  await choose(page, "Discard");
  await holds(page, "Bag[1]", "30");

  await type(page, "Bag[0]", "22");
  await world.ctl("set", "hero", "Bag+=22");
  await page.keyboard.press("Enter");
  await stored("Bag", { items: ["22", "30", "22"] });

  // The same number, but in another element.
  await type(page, "Path[0].x", "7");
  await world.ctl("set", "hero", `Path=${JSON.stringify(path.toReversed())}`);
  await shows(page, ".draft", /Was\s+{"x":0,"y":1}\s+Now\s+{"x":0,"y":2}/);
  await page.keyboard.press("Escape");

  await world.ctl("set", "hero", "Bag=[5,5]");
  await holds(page, "Bag[0]", "5");
  await type(page, "Bag[0]", "6");
  await world.ctl("pop", "hero", "Bag");
  await shows(page, ".draft", /lost elements/);
});

test("the JSON editor reverts nobody's change unless it is told to", async (t) => {
  const { world, page, stored } = await editHero(t, { Health: { hp: 1, max: 2 } });
  await field(page, "Edit Health as JSON").click();
  await field(page, "Health as JSON").fill('{"hp": 5, "max": 2}');
  await world.ctl("set", "hero", "Health.max=9");
  await choose(page, "Apply");
  await shows(page, ".draft", /Now\s+{"hp":1,"max":9}\s+Yours\s+{"hp": 5, "max": 2}/);
  await settle(page, world);
  await stored("Health", { hp: 1, max: 9 });

  await field(page, "Health as JSON").fill('{"hp": 5, "max": 9}');
  await choose(page, "Overwrite");
  await stored("Health", { hp: 5, max: 9 });
  await field(page, "Health as JSON").waitFor({ state: "hidden" });

  await field(page, "Edit Health as JSON").click();
  await field(page, "Health as JSON").fill('{"hp": 6}');
  await choose(page, "Apply");
  await shows(page, ".draft", /leaves out max/);
  await stored("Health", { hp: 5, max: 9 });
  await field(page, "Health as JSON").fill("{}");
  await choose(page, "Apply");
  await stored("Health", { hp: 0, max: 0 });
});

test("edits that are made faster than they are answered all apply, once each", async (t) => {
  const components = { Quest: { title: "a", steps: ["b"] }, Path: [{}], Bag: [], Health: {} };
  const { world, page, stored } = await editHero(t, components);
  world.signal("SIGSTOP");
  await enter(page, "Quest.title", "A");
  await enter(page, "Quest.steps[0]", "B");
  await enter(page, "Path[0].x", "1");
  await enter(page, "Path[0].y", "2");
  await enter(page, "Health.hp", "3");
  await page.keyboard.type("4\n5");
  await field(page, "Push to Bag").focus();
  await page.keyboard.type("7\n\n8\n");
  world.signal("SIGCONT");
  await stored("Bag", { items: ["7", "8"] });
  await stored("Quest", { title: "A", odds: 0, steps: ["B"] });
  await stored("Path", { points: [{ x: 1, y: 2 }] });
  await stored("Health", { hp: 34, max: 0 });
  await shows(page, ".draft", /^Health\.hp: “345” is not applied yet/);
});

test("the daemon refuses an edit that another write overtakes on its way", async (t) => {
  const components = { Health: { hp: 1 }, Label: 'a"\\', Bag: [10, 20, 30] };
  const { world, page, relay, stored } = await editHero(t, components, { relayed: true });
  for (const [label, text, other, now] of [
    ["Health.hp", marker, ["set", "hero", "Health.hp=2"], "2"],
    ["Label.text", "DCBA", ["set", "hero", "Label=b"], "b"],
    ["Bag[1]", marker, ["pop", "hero", "Bag"], "30"],
    ["name", "DCBA", ["rename", "hero", "heroine"], "heroine"],
  ]) {
    const overtaken = relay.before("DCBA", () => world.ctl(...other));
    await enter(page, label, String(text));
    await overtaken;
    await shows(page, ".draft", new RegExp(`Now\\s+${now}\\s+Yours\\s+${text}`));
    await page.keyboard.press("Escape");
    await holds(page, label, now);
  }

  await world.ctl("rename", "heroine", "hero");
  relay.before("DCBA", () => world.ctl("set", "hero", "Health.max=9"));
  await enter(page, "Health.hp", String(marker));
  await stored("Health", { hp: marker, max: 9 });
  relay.before("DCBA", () => world.ctl("remove", "hero", "Bag"));
  await enter(page, "Push to Bag", String(marker));
  await shows(page, "#drafts", /no longer there/);
  await stored("Bag", undefined);
});

test("a write that overtakes the edit of a document is kept", async (t) => {
  const quest = { title: "a", odds: 1 };
  const { world, page, relay, stored } = await editHero(t, { Quest: quest }, { relayed: true });
  const setQuest = (value) => () => world.ctl("set", "hero", `Quest=${JSON.stringify(value)}`);

  relay.before("DCBA", setQuest({ title: "a", odds: 2 }));
  await enter(page, "Quest.title", "DCBA");
  await stored("Quest", { title: "DCBA", odds: 2 });
  await holds(page, "Quest.odds", "2");

  relay.before("EDCB", setQuest({ title: "theirs", odds: 3 }));
  await enter(page, "Quest.title", "EDCB");
  await shows(page, ".draft", /Now\s+theirs\s+Yours\s+EDCB/);
  await stored("Quest", { title: "theirs", odds: 3 });

  relay.before("EDCB", () => world.ctl("remove", "hero", "Quest"));
  await choose(page, "Overwrite");
  await shows(page, "#drafts", /no longer there/);
  await stored("Quest", undefined);
});

test("a value that keeps changing can be overwritten on purpose", async (t) => {
  const { world, page, relay, stored } = await editHero(t, { Health: {} }, { relayed: true });
  await type(page, "Health.hp", String(marker));
  for (const hp of [2, 3, 4]) {
    await world.ctl("set", "hero", `Health.hp=${hp}`);
    await shows(page, ".draft", new RegExp(`Now\\s+${hp}`));
  }
  const overtaken = relay.before("DCBA", () => world.ctl("set", "hero", "Health.hp=5"));
  await choose(page, "Overwrite any value");
  await overtaken;
  await stored("Health", { hp: marker, max: 0 });
  await noNotes(page);

  await type(page, "ttl", "1h");
  await world.ctl("ttl", "hero", "2h");
  await shows(page, ".draft", /Was\s+Now\s+7\d{3}[^]*Yours\s+1h/);
});

test("a double click acts once, whatever slides under the pointer", async (t) => {
  const components = { Bag: [5, 5, 5], Enemy: {}, Health: {}, Position: {} };
  const { world, page, stored } = await editHero(t, components);
  // However busy the machine is, the two halves of a click must count as close together.
  await page.evaluate(() => {
    Object.defineProperty(Event.prototype, "timeStamp", { get: () => 0 });
  });
  /** A slow one, so that the page has time to show what the first click did. */
  async function doubleClick(button, hasActed) {
    const { x, y, width, height } = await button.boundingBox();
    await page.mouse.dblclick(x + width / 2, y + height / 2, { delay: 90 });
    await hasActed();
  }
  const edits = requestsTo(page, "edit");
  await doubleClick(field(page, "Erase Bag[0]"), () => shows(page, "[aria-label=Bag] footer", /2/));
  await doubleClick(field(page, "Remove Position"), () => stored("Position", undefined));
  await settle(page, world);
  assert.equal(edits.length, 3);
  await stored("Bag", { items: ["5", "5"] });
  await stored("Health", { hp: 0, max: 0 });

  const spawns = requestsTo(page, "spawn");
  await doubleClick(page.getByRole("button", { name: "Spawn", exact: true }), () =>
    shows(page, "#count", "3 entities"),
  );
  assert.equal(spawns.length, 1);
});

test("a refusal is shown even after its entity has been left, and goes with its cause", async (t) => {
  const { world, page, stored } = await editHero(t, { Health: { hp: 1 }, Slots: [1, 2] });
  await type(page, "Health.hp", "99999999999");
  await page.locator("#grid-rows .name", { hasText: "wolf" }).click();
  await holds(page, "name", "wolf");
  await shows(page, "#drafts", /Health\.hp \(hero\): “9+” is not applied: .*int/);

  await page.locator("#grid-rows .name", { hasText: "hero" }).click();
  await holds(page, "Health.hp", "99999999999");
  await field(page, "Health.hp").fill("9");
  await noNotes(page);
  await page.locator("#panel-title").click();
  await stored("Health", { hp: 9, max: 0 });

  await enter(page, "Push to Slots", "3");
  await shows(page, ".draft", /test\.Slots/);
  await world.ctl("pop", "hero", "Slots");
  await noNotes(page);
  await page.keyboard.press("Enter");
  await stored("Slots", { items: [2, 3] });

  await enter(page, "Add a component", "Health.hp=3");
  await shows(page, "#panel-error", /not to have test\.Health/);
  await world.ctl("remove", "hero", "Health");
  await page.locator("#panel-error").waitFor({ state: "hidden" });
  await page.keyboard.press("Enter");
  await stored("Health", { hp: 3, max: 0 });
});

test("typing goes on through a restart, and is never applied to another world", async (t) => {
  const flags = ["--data", temporaryFolder()];
  const { world, page, stored } = await editHero(t, { Health: { hp: 1 } }, { flags });
  const { address } = world;
  await type(page, "Health.hp", "4");
  await world.stop();
  await page.locator("#outage").waitFor();
  await page.keyboard.type("5\n");
  await shows(page, ".draft", /not applied: /);
  const second = await startDaemon(t, { flags, address });
  await noNotes(page);
  await page.keyboard.type("0\n");
  await stored("Health", { hp: 450, max: 0 });

  await noNotes(page);
  await type(page, "Health.hp", "7");
  await second.stop();
  const third = await startWorld(t, { address });
  await third.ctl("spawn", "--name", "hero", "Health.hp=450");
  await enter(page, "Go to entity", "hero");
  await shows(page, "#drafts", /no longer there[^]*Yours\s+7\s+Discard$/);
});

test("keys in an enum's list choose a value, and only Enter applies it", async (t) => {
  const { world, page, stored } = await editHero(t, { Traits: {} });
  const edits = requestsTo(page, "edit");
  await field(page, "Traits.side").focus();
  await page.keyboard.press("ArrowDown");
  await holds(page, "Traits.side", "Friend");
  await page.keyboard.press("Escape");
  await holds(page, "Traits.side", "Neutral");

  await field(page, "Traits.side").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await settle(page, world);
  await stored("Traits", { ...(await world.get("hero")).components["test.Traits"], side: "Foe" });
  assert.equal(edits.length, 2);
});

const skip = process.env.ECSD_BROWSER === "firefox" && "keys cannot be sent to Firefox's open list";

test("Esc leaves an enum's open list with nothing applied", { skip }, async (t) => {
  const { world, page } = await editHero(t, { Traits: {} });
  const side = async () => (await world.get("hero")).components["test.Traits"].side;
  /** The page's timers are held back, so that slow keys cannot change the outcome. */
  async function pickWith(key) {
    await page.evaluate(() => {
      const [real, held] = [setTimeout, []];
      window.setTimeout = (action) => -held.push(action);
      window.release = () => (window.setTimeout = real) && held.forEach((action) => action());
    });
    await field(page, "Traits.side").click();
    await page.locator("select:open").waitFor();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press(key);
    await page.locator("select:open").waitFor({ state: "detached" });
    await page.evaluate(() => window.release());
  }
  await pickWith("Escape");
  await settle(page, world);
  assert.equal(await side(), "Neutral");
  await pickWith("Enter");
  await eventually(side, "Friend");
});
