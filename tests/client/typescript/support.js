import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { temporaryFolder } from "../inspector/support/programs.js";

/** Where test_package.py has installed the package. */
export const project = process.env.ECSD_NPM_PROJECT;
export const { connect, each, EcsdError, Handles } = await import(
  pathToFileURL(join(project, "ecsd.js"))
);

for (const name of ["SERVER", "TOKEN", "TOKEN_FILE", "TLS_CA"]) delete process.env[`ECSD_${name}`];
// Such as that of too many listeners.
process.on("warning", assert.fail);

export async function connectFor(t, options) {
  const world = await connect(options);
  t.after(() => world.close());
  return world;
}

export function refused(promise, code, message = /./) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof EcsdError, error);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export function fileWith(name, text) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** Gives a function from `n` to a number below it. */
export function seeded(seed) {
  return (n) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * n);
  };
}
