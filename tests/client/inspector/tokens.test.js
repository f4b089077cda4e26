// One inspector, for visitors whose tokens have different rights.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { column, enter, eventually, field, holds, openUrl, shows } from "./support/page.js";
import { ecsctl, startInspector, startWorld, temporaryFolder } from "./support/programs.js";

test("each visitor sees and does what their own token allows, for as long as it lasts", async (t) => {
  const access = join(temporaryFolder(), "access");
  const tokens = (action, ...words) => ecsctl("")("token", action, access, ...words);
  const ops = await tokens("add", "ops", "--write", "all", "--may", "all");
  const medic = await tokens("add", "medic", "--read", "Health,Position", "--write", "Health");
  const daemon = await startWorld(t, {
    flags: ["--memory", "--access", access],
    variables: { ECSD_TOKEN: "the-main-token-of-the-test" },
  });
  await daemon.ctl("spawn", "--name", "hero", "Health.hp=1", "Position", "Label=me@example.org");
  const { url } = await startInspector(t, daemon);

  const ask = (token, route, body) =>
    fetch(`${url}/api/${route}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { Authorization: `Bearer ${token}` },
      body,
    });
  const rowsFor = async (token) => (await ask(token, "rows?offset=0&limit=9")).text();
  assert.match(await rowsFor(ops), /hero.*example\.org/);
  assert.doesNotMatch(await rowsFor(medic), /hero|Label|example/);
  assert.equal((await (await ask(medic, "spawn", "")).json()).code, "access_denied");

  const page = await openUrl(t, `${url}/#entity=0v1&view=log&token=${ops}`);
  await shows(page, "#log", /serves world/);
  await page.getByRole("button", { name: "ops" }).click();
  await eventually(() => page.locator("#token-name").textContent().catch(String), "");
  await enter(page, "Token", medic);
  await holds(page, "Health.hp", "1");
  await eventually(() => column(page, "entity"), ["0v1"]);
  assert.doesNotMatch(await page.content(), /hero|Label|example\.org|serves world/);
  assert.deepEqual(await page.locator("#tabs :visible").allInnerTexts(), [
    "World",
    "Table",
    "Plot",
  ]);
  const actions = page.getByRole("button", { name: /spawn|remove/i });
  assert.deepEqual(await actions.evaluateAll((all) => all.map((one) => one.title)), [
    "Remove Health",
  ]);
  for (const label of ["Position.x", "ttl"])
    assert.equal(await field(page, label).isEditable(), false);
  await enter(page, "Health.hp", "2");
  await eventually(async () => (await daemon.get("hero")).components["test.Health"].hp, 2);
  assert.equal(await page.locator(".error:visible, #outage:visible").count(), 0);

  await tokens("remove", "medic");
  daemon.signal("SIGHUP");
  await shows(page, "#login-error", /does not accept/);
  assert.equal((await ask(medic, "rows?offset=0&limit=9")).status, 401);
  assert.match(await rowsFor(ops), /hero/);
});
