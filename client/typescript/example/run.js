// node run.js [BIN_DIR]: serves the page and a moving world for it, and prints the page's URL.
// Without BIN_DIR, ecsd and ecsctl must be on the path. Ctrl-C stops everything.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { connect } from "ecsd";
import * as esbuild from "esbuild";

import { play, populate } from "./game.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = (name) => join(process.argv[2] ?? "", name);
const ecsctl = (...words) => execFileSync(program("ecsctl"), words, { encoding: "utf8" }).trim();

// Settings that are meant for some other server.
for (const name of Object.keys(process.env)) if (name.startsWith("ECSD_")) delete process.env[name];
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());

const scratch = mkdtempSync(join(tmpdir(), "ecsd-sight-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const page = await esbuild.context({
  entryPoints: [here("index.html"), here("sight.ts")],
  loader: { ".html": "copy" },
  tsconfigRaw: {},
  bundle: true,
  format: "esm",
  outdir: join(scratch, "page"),
});
const origin = `http://127.0.0.1:${(await page.serve({ host: "127.0.0.1", port: 0 })).port}`;

// Whoever opens the page holds its token, so that allows no more than the page needs.
const access = join(scratch, "access");
const addToken = (...words) => ecsctl("token", "add", access, ...words);
const gameToken = addToken("game", "--write", "all", "--may", "all");
const pageToken = addToken("page", "--read", "Position,Health,Player,Label", "--may", "names");

const flags = ["--memory", "--access", access, "--log-level", "warn"];
flags.push("--listen", "ws:127.0.0.1:0", "--listen", `unix:${join(scratch, "socket")}`);
const daemon = spawn(program("ecsd"), [...flags, "--allow-origin", origin], {
  stdio: ["ignore", "pipe", "inherit"],
});
daemon.on("exit", (status) => process.exit(status ?? 1));
process.on("exit", () => daemon.kill());
const [line] = await once(createInterface(daemon.stdout), "line");
const server = line.replace("listening on ", "");

Object.assign(process.env, {
  ECSD_SERVER: `unix:${join(scratch, "socket")}`,
  ECSD_TOKEN: gameToken,
});
ecsctl("define", here("../../../samples/realm.fbs"));
const world = await connect({ name: "game" });
await populate(world);

console.log(`${origin}/#${new URLSearchParams({ server, token: pageToken })}`);
console.log("Open that in a browser. Ctrl-C stops the game.");
await play(world);
