// The example, and the package in a real browser.

import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launchBrowser } from "../inspector/support/browser.js";
import { bin, ecsctl, root, start, startDaemon } from "../inspector/support/programs.js";
import { connectFor, project } from "./support.js";

// Its bundler refuses any module of Node's.
const example = "client/typescript/example";
cpSync(join(root, example), join(project, example), { recursive: true });
symlinkSync(join(root, "samples"), join(project, "samples"));
const esbuild = "node_modules/esbuild";
symlinkSync(join(root, "client/typescript", esbuild), join(project, esbuild));

const run = [join(project, example, "run.js"), bin];
const [{ line: url }, browser] = await Promise.all([
  start({ after }, process.execPath, run),
  launchBrowser(),
]);
after(() => browser.close());
const page = await browser.newPage({ viewport: { width: 800, height: 800 } });
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));

const statusIs = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();

async function visit(settings) {
  await page.goto("about:blank");
  await page.goto(settings ? `${new URL(url).origin}/#${new URLSearchParams(settings)}` : url);
}

/** The colour of the map at so many metres from the hero. */
const colourAt = (x, z) =>
  page.locator("canvas").evaluate(
    (canvas, metres) => {
      const [left, top] = metres.map((distance) => canvas.width * (0.5 + distance / 310));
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
  await world.spawn({ Player: true, Position: {} }, { name: "hero" });
  await world.spawn({ Position: { x: 40, z: -10 } }, { template: "Monster" });
  await world.spawn({ Player: true, Position: { x: 130 } });
  await visit({ server: serving.address });
  await statusIs(/^2 in sight$/);
  const colours = [await colourAt(0, 0), await colourAt(40, -10), await colourAt(130, 0)];
  assert.deepEqual(colours, ["ffd166", "ef6f6c", "0"]);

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
