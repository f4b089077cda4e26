import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { bin, ecsctl, root, start } from "../../inspector/support/programs.js";

/** What `./dev demo` runs. `page` is the folder of the bundled page. */
export async function startRealm(t, page, scale, variables = {}) {
  const script = join(root, "client/examples/realm/demo.py");
  const words = ["-B", script, bin, "--page", page, "--scale", String(scale)];
  const modules = { PYTHONPATH: join(root, "client/python") };
  const { lines, stop } = await start(t, "/usr/bin/python3", words, { ...modules, ...variables });
  while (lines.length < 3) await sleep(10);
  const [, server, tokenFile] = lines[2].match(/ECSD_SERVER=(\S+) ECSD_TOKEN_FILE=(\S+)/);
  return {
    page: lines[0].split(" ").at(-1),
    inspector: lines[1].split(" ").at(-1),
    ctl: ecsctl(server, { ECSD_TOKEN_FILE: tokenFile }),
    stop,
  };
}
