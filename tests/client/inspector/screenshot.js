// Takes docs/images/inspector.png again: `./dev build`, then `npm run screenshot` in this folder.

import { join } from "node:path";

import { launchBrowser } from "./support/browser.js";
import { root, start, startDaemon, startInspector } from "./support/programs.js";

const endings = [];
const run = { after: (ending) => endings.unshift(ending) };

try {
  const daemon = await startDaemon(run);
  const flags = "--count 28 --ticks 420 --tick-rate 0 --seed 3 --distance 0.45".split(" ");
  const trails = await start(run, "ecsd_example_trails", ["--server", daemon.address, ...flags]);
  await trails.ended;

  const row = 3;
  const page = await daemon.ctl(
    "query",
    "--with",
    "Position",
    "--offset",
    `${row}`,
    "--limit",
    "1",
  );
  const { entity } = JSON.parse(page);
  await daemon.ctl("rename", entity, "scout");

  const { url } = await startInspector(run, daemon);
  const browser = await launchBrowser();
  run.after(() => browser.close());
  const tab = await browser.newPage({
    viewport: { width: 1440, height: 860 },
    colorScheme: "dark",
  });
  const view = {
    with: "Position",
    where: "Prefab.id == 7",
    x: "Position.x",
    y: "Position.z",
    box: "-30,30,-19,19",
    entity,
  };
  await tab.goto(`${url}/#${new URLSearchParams(view)}`);
  for (const part of ["#legend li", ".card", "#grid-rows .chip"]) await tab.waitForSelector(part);
  await tab.screenshot({ path: process.argv[2] ?? join(root, "docs/images/inspector.png") });
} finally {
  for (const ending of endings) await ending();
}
