// Makes src/protocol/wire.ts from the protocol's schema.
//
// flatc writes a module for each table, and its versions spell the imports between them
// differently. Joined into one module they need none, and load faster.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "ecsd-flatc-"));
try {
  execFileSync("flatc", ["--ts", "-o", scratch, here("../../schema/protocol.fbs")]);
  const folder = join(scratch, "ecsd/wire");
  const modules = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8").replace(/^import .*$/gm, ""));
  const head = 'import * as flatbuffers from "flatbuffers";\n';
  writeFileSync(here("src/protocol/wire.ts"), head + modules.join(""));
} finally {
  rmSync(scratch, { recursive: true });
}
