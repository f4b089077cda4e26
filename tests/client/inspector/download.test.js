import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { inspect, openUrl, shows } from "./support/page.js";
import { ecsctl, startInspector, startWorld, temporaryFolder } from "./support/programs.js";

const button = (page) => page.getByRole("button", { name: "CSV" });

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page).click()]);
  assert.equal(file.suggestedFilename(), "entities.csv");
  return readFileSync(await file.path(), "utf8");
}

test("the download has every match, in the table's order, as ecsctl writes them", async (t) => {
  const world = await startWorld(t);
  const monster = (_, hp) => ({ components: { Health: { hp }, Position: {} } });
  await world.add(Array.from({ length: 700 }, monster));
  const values = ["Health.hp=999", "Account.id=18446744073709551615", "Bag=[1,2,3,4,5,6,7,8,9]"];
  await world.ctl("spawn", "--name", "=Zoë", ...values, `Label=${"x".repeat(2000)}`);
  const view = "view=table&with=Health&where=Health.hp>9&sort=-test.Health.hp";
  const page = await inspect(t, world, view);
  await shows(page, "#count", "691 entities");

  const csv = await download(page);
  const query = ["query", "--where", "Health.hp>9", "--order-by", "Health.hp desc"];
  const columns = ["--show", "Health,Position,Account,Label,Bag"];
  assert.equal(csv, `\uFEFF${await world.ctl(...query, ...columns, "--format", "csv")}\n`);
  assert.equal(csv.trim().split("\n").length, 692);
  assert.match(csv, /\n700v1,"'=Zoë",,999,0,,,18446744073709551615,0,0.0,"x{2000}","\[.*9"/);

  await page.setViewportSize({ width: 360, height: 640 });
  const fits = (bar) => bar.scrollWidth <= bar.clientWidth;
  assert.ok(await page.locator("#table > .bar").evaluate(fits), "the button fits on a phone");
});

test("a table past a limit is refused, with the way round it", async (t) => {
  const world = await startWorld(t);
  await world.ctl("spawn", "--count", "1000001", "Enemy");
  await world.ctl("spawn", "--count", "250", `Label.text=${'"'.repeat(110_000)}`);
  const page = await inspect(t, world, "view=table&with=Enemy");
  await shows(page, "#count", "1,000,001 entities");
  await button(page).click();
  await shows(page, "#download-error", /more than 1000000 rows.*ecsctl query --format csv/);

  await page.evaluate('location.hash = "view=table&with=Label"');
  await shows(page, "#count", "250 entities");
  assert.equal(await page.locator("#download-error").isVisible(), false);
  await button(page).click();
  await shows(page, "#download-error", /more than 48 MiB/);
});

test("a visitor downloads only what their own token may read", async (t) => {
  const access = join(temporaryFolder(), "access");
  const medic = await ecsctl("")("token", "add", access, "medic", "--read", "Health");
  const variables = { ECSD_TOKEN: "the-main-token-of-the-test" };
  const world = await startWorld(t, { flags: ["--memory", "--access", access], variables });
  await world.ctl("spawn", "--name", "hero", "Health.hp=1", "Label=secret");
  const { url } = await startInspector(t, world, variables);
  const page = await openUrl(t, `${url}/#view=table&token=${medic}`);
  await shows(page, "#count", "1 entity");

  const expected = 'entity,"name","ttl","Health.hp","Health.max"\n0v1,,,1,0\n';
  assert.equal(await download(page), `\uFEFF${expected}`);
  const headers = { Authorization: `Bearer ${medic}` };
  const asked = await fetch(`${url}/api/download?columns=Label`, { headers });
  assert.equal(await asked.text(), expected);
  assert.equal((await fetch(`${url}/api/download`)).status, 401);
});
