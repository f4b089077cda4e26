// Real daemons and inspectors on free ports, each stopped when its test ends.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const bin = resolve(process.env.ECSD_BIN_DIR ?? join(root, "build/release/bin"));

const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("ECSD_")),
);

/** Gives the program once it has printed its first line. */
export async function start(t, program, words, variables = {}) {
  const child = spawn(resolve(bin, program), words, {
    env: { ...cleanEnvironment, ...variables },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let errors = "";
  child.stderr.on("data", (text) => (errors = (errors + text).slice(-4000)));
  const ended = once(child, "close");
  const stop = async (name = "SIGTERM") => {
    child.kill(name);
    return (await ended)[0];
  };
  const signal = (name) => child.kill(name);
  // A test that fails may leave it stopped.
  t.after(() => signal("SIGCONT") && stop());
  const lines = [];
  const output = createInterface(child.stdout).on("line", (text) => lines.push(text));
  const [line] = await Promise.race([once(output, "line"), ended]);
  if (typeof line !== "string") throw new Error(`${program} ended with ${line}: ${errors}`);
  return { line, lines, stop, signal, ended };
}

const folders = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true })));

export function temporaryFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "ecsd-inspector-")));
  return folders.at(-1);
}

/** Gives a function that runs ecsctl. A last argument `{input}` is its standard input. */
export function ecsctl(address, variables = {}) {
  return (...words) => {
    const { input = "" } = typeof words.at(-1) === "object" ? words.pop() : {};
    const env = { ...cleanEnvironment, ...variables, ECSD_SERVER: address };
    const options = { env, maxBuffer: Infinity };
    return new Promise((done, fail) => {
      const { stdin } = execFile(join(bin, "ecsctl"), words, options, (error, output) =>
        error ? fail(error) : done(output.trim()),
      );
      // It may end before it has read anything, and its status says why.
      stdin.on("error", () => {}).end(input);
    });
  };
}

export async function startDaemon(t, { flags = ["--memory"], address, variables } = {}) {
  const words = [...flags, "--listen", address ?? "127.0.0.1:0"];
  const { line, stop, signal } = await start(t, "ecsd", words, variables);
  const bound = line.replace("listening on ", "");
  const ctl = ecsctl(bound, variables);
  return {
    address: bound,
    stop,
    signal,
    ctl,
    get: async (entity) => JSON.parse(await ctl("get", entity)),
    add: (entities) => ctl("import", "-", { input: entities.map(JSON.stringify).join("\n") }),
  };
}

/** A daemon that knows the components of kinds.fbs. */
export async function startWorld(t, options) {
  const daemon = await startDaemon(t, options);
  await daemon.ctl("define", fileURLToPath(new URL("kinds.fbs", import.meta.url)));
  return daemon;
}

export async function startInspector(t, daemon, variables, listen = "127.0.0.1:0") {
  const words = ["ui", "--server", daemon.address, "--listen", listen];
  const { line, stop } = await start(t, "ecsctl", words, variables);
  return { url: line, stop };
}
