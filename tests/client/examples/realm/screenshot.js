// Takes docs/images/realm.png again. Run `./dev demo` once first, to build what it needs.

import { join } from "node:path";

import { launchBrowser } from "../../inspector/support/browser.js";
import { root } from "../../inspector/support/programs.js";
import { startRealm } from "./demo.js";

const endings = [];
const run = { after: (ending) => endings.unshift(ending) };

try {
  const demo = await startRealm(run, join(root, "build/realm-page"), 1);
  const browser = await launchBrowser();
  run.after(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 1100, height: 540 } });
  await demo.ctl("restore", "sword", "--at", "dawn");
  await tab.goto(demo.page);
  // By then there has been some fighting.
  await tab.waitForFunction(() => document.getElementById("health").value % 1 > 0);
  await tab.screenshot({ path: join(root, "docs/images/realm.png") });
} finally {
  for (const ending of endings) await ending();
}
