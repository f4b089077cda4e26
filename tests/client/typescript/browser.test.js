// The example, and the package in a real browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launchBrowser } from "../inspector/support/browser.js";
import {
  ecsctl,
  root,
  start,
  startDaemon,
  temporaryFolder,
} from "../inspector/support/programs.js";
import { startRealm } from "../examples/realm/demo.js";
import { connectFor, project, refused } from "./support.js";

// With the package as it is installed. The bundler refuses any module of Node's.
const sources = ["index.html", "style.css", "main.ts"];
const bundling = ["--bundle", "--format=esm", "--loader:.html=copy", "--tsconfig-raw={}"];
const cwd = join(project, "page");
cpSync(join(root, "client/examples/realm/page"), cwd, { recursive: true });
const esbuild = join(root, "client/typescript/node_modules/.bin/esbuild");
execFileSync(esbuild, [...sources, ...bundling, "--outdir=bundle", "--log-level=warning"], { cwd });

const scratch = temporaryFolder();
const variables = { TMPDIR: scratch, ECSD_TOKEN: "stray" };
const [demo, browser] = await Promise.all([
  startRealm({ after }, join(cwd, "bundle"), 0.05, variables),
  launchBrowser(),
]);
const url = demo.page;
after(() => browser.close());
const page = await browser.newPage({ viewport: { width: 1100, height: 600 } });
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));

const statusIs = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();

async function visit(settings) {
  await page.goto("about:blank");
  await page.goto(settings ? `${new URL(url).origin}/#${new URLSearchParams(settings)}` : url);
}

/** The colour of the map at so many metres from the hero, who sees 100. */
const colourAt = (x, z) =>
  page.locator("canvas").evaluate(
    (canvas, metres) => {
      const [left, top] = metres.map((distance) => canvas.width * (0.5 + (0.48 * distance) / 100));
      const [red, green, blue] = canvas.getContext("2d").getImageData(left, top, 1, 1).data;
      return ((red << 16) | (green << 8) | blue).toString(16);
    },
    [x, z],
  );

test("one command serves a page whose world moves", async () => {
  await visit();
  await statusIs(/^\d\d+ in sight$/);
  const picture = await page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  await page.waitForFunction(
    (old) => document.querySelector("canvas").toDataURL() !== old,
    picture,
  );
  assert.deepEqual(faults, []);
});

test("the page shows the sword once it is restored, and its token allows little", async (t) => {
  const pack = page.locator("#pack li");
  await pack.first().waitFor();
  assert.doesNotMatch(await pack.first().innerText(), /sword/);
  await demo.ctl("restore", "sword", "--at", "dawn");
  await pack.first().filter({ hasText: "sword of dawn" }).waitFor();
  await page.locator("#leaders li").nth(5).waitFor();

  const { server, token, me } = Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1)));
  const world = await connectFor(t, { address: server, token });
  await refused(world.query({ components: ["Wallet"] }), "unknown_component");
  await refused(world.set(me, { Health: { hp: 1 } }), "read_only");
});

test("the page draws just what the hero can see, and goes on after a restart", async (t) => {
  const socket = `unix:${join(project, "socket")}`;
  const flags = ["--data", join(project, "realm"), "--allow-origin", new URL(url).origin];
  const serve = async (address) => {
    const { line, stop } = await start(t, "ecsd", [
      ...flags,
      "--listen",
      address,
      "--listen",
      socket,
    ]);
    return { address: line.replace("listening on ", ""), stop };
  };
  const serving = await serve("ws:127.0.0.1:0");
  await ecsctl(socket)("define", join(root, "samples/realm.fbs"));

  const world = await connectFor(t, socket);
  const me = await world.spawn({ Player: true, Position: {} }, { name: "hero" });
  await world.spawn({ Position: { x: 40, z: -10 } }, { template: "Monster" });
  await world.spawn({ Player: true, Position: { x: 130 } });
  await visit({ server: serving.address, me });
  await statusIs(/^2 in sight$/);
  const colours = [await colourAt(0, 0), await colourAt(40, -10), await colourAt(90, 90)];
  assert.deepEqual(colours, ["ffd166", "9d7b76", "0"]);

  await world.set("hero", { Position: { x: 60 } });
  await statusIs(/^3 in sight$/);
  assert.equal(await colourAt(70, 0), "6cb6ff");
  await page.getByRole("slider").fill("30");
  await statusIs(/^2 in sight$/);

  await serving.stop();
  await serve(serving.address);
  await world.set("hero", { Position: { x: -500 } });
  await statusIs(/^1 in sight$/);
  assert.deepEqual(faults, []);
});

test("a page from an origin that is not allowed is told what to check", async (t) => {
  const daemon = await startDaemon(t, { address: "ws:127.0.0.1:0" });
  await visit({ server: daemon.address });
  await statusIs(`--allow-origin ${new URL(url).origin}`);
});

test("the demo has an inspector, and Ctrl-C leaves nothing behind", async () => {
  await page.goto(demo.inspector);
  await page.getByText("mallory").first().waitFor();
  await page.goto("about:blank");

  assert.equal(await demo.stop("SIGINT"), 0);
  for (const address of [url, demo.inspector]) await assert.rejects(fetch(address));
  assert.deepEqual(readdirSync(scratch), []);
});
