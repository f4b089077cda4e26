import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { eventually, inspect, shows } from "./support/page.js";
import { startDaemon, startWorld, temporaryFolder } from "./support/programs.js";

/** The leader's address looks like markup. */
async function startPair(t) {
  const folder = temporaryFolder();
  const place = { flags: ["--data", join(folder, "leader")], address: `unix:${folder}/<i>a` };
  const leader = await startWorld(t, place);
  const hero = await leader.ctl("spawn", "--name", "hero", "Health.hp=5");
  const flags = ["--data", join(folder, "replica"), "--follow", leader.address];
  return { leader, place, hero, replica: await startDaemon(t, { flags }) };
}

test("a replica's page names its leader, follows it, and offers no edit", async (t) => {
  const { leader, hero, replica } = await startPair(t);
  const page = await inspect(t, replica, `entity=${hero}`);
  await shows(page, "#access", `Replica of ${leader.address}`);
  await leader.ctl("set", "hero", "Health.hp=6");
  const hp = page.getByLabel("Health.hp", { exact: true });
  await eventually(() => hp.inputValue(), "6");
  assert.equal(await hp.isEditable(), false);
  const editsOn = (one) => one.getByRole("button", { name: /spawn|remove/i }).count();
  assert.equal(await editsOn(page), 0);
  const leaders = await inspect(t, leader, `entity=${hero}`);
  await eventually(() => editsOn(leaders), 3);
});

test("the server view has each side's role, and a replica says when it is cut off", async (t) => {
  const { leader, place, replica } = await startPair(t);
  const leaders = await inspect(t, leader, "view=server");
  await shows(leaders, ".tile[aria-label=Role]", /Leader\s+1 replica follows it/);
  await shows(leaders, "[aria-label=Replicas]", /None\s+Following\s+2\s+0/);

  const page = await inspect(t, replica, "view=server");
  await shows(page, ".tile[aria-label=Role] span", `Connected to ${leader.address}`);
  await shows(page, ".tile[aria-label=Lag] strong", "None");
  assert.equal(await page.locator("#outage").isVisible(), false);

  await leader.stop();
  await shows(page, "#outage", /^This replica is not following its leader.*: ./);
  await shows(page, ".tile[aria-label=Role] .bad >> nth=1", `Not connected to ${leader.address}`);
  await shows(page, ".tile[aria-label=Lag] strong", /\d/);

  await startDaemon(t, place);
  await shows(page, ".tile[aria-label=Role] span", `Connected to ${leader.address}`);
  await eventually(() => page.locator("#outage").isVisible(), false);
});
