import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { inspect, shows } from "./support/page.js";
import { ecsctl, root, startDaemon, temporaryFolder } from "./support/programs.js";

async function freeUrl() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return `http://127.0.0.1:${port}`;
}

/** The members wait until it is ready. */
async function startEtcd(t, folder) {
  const [clients, peers] = await Promise.all([freeUrl(), freeUrl()]);
  const flags = [
    `--data-dir=${folder}/etcd`,
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    "--heartbeat-interval=20",
    "--election-timeout=100",
  ];
  const env = { PATH: process.env.PATH + delimiter + join(root, "build/tools/bin") };
  const etcd = spawn("etcd", flags, { env, stdio: "ignore" });
  t.after(() => etcd.kill("SIGKILL"));
  return clients;
}

test("the server view shows a cluster, and goes with its leader", async (t) => {
  const folder = temporaryFolder();
  const url = await startEtcd(t, folder);
  const members = [];
  for (const name of "abc") {
    const flags = ["--data", join(folder, name), "--etcd", url, "--cluster", "realm"];
    members.push(await startDaemon(t, { flags }));
  }
  t.after(() => members.forEach((member) => member.signal("SIGKILL")));
  const address = members.map((member) => member.address).join();
  const page = await inspect(t, { address }, "view=server");
  await shows(page, '.tile[aria-label="In sync"]', /3 of 3\s+A change needs 2 copies/);

  const { leader, term } = JSON.parse(await ecsctl(address)("handover"));

  await shows(page, ".tile[aria-label=Cluster] strong", `Term ${term}`);
  await shows(page, ".tile[aria-label=Cluster] span", `realm is led by ${leader}`);
  await shows(page, "[aria-label=Members]", new RegExp(`${leader}\\s+Leader\\s+Yes\\s+0\\s+0`));
  await shows(page, "#status", leader);
});
