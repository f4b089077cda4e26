// Reaching a server, and doing without one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as net from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { startDaemon, startWorld, temporaryFolder } from "../inspector/support/programs.js";
import { connect, connectFor, fileWith, refused, seeded } from "./support.js";

const TOKEN = "0123456789abcdef";

function certificateFor(names) {
  const [certificate, key] = ["cert.pem", "key.pem"].map((name) => join(temporaryFolder(), name));
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1 -subj /CN=a";
  const more = ["-addext", `subjectAltName=${names}`, "-keyout", key, "-out", certificate];
  execFileSync("openssl", [...words.split(" "), ...more], { stdio: "ignore" });
  return { tlsCa: certificate, flags: ["--memory", "--tls-cert", certificate, "--tls-key", key] };
}

async function listen(t, serve) {
  const server = net.createServer({ noDelay: true }, (socket) =>
    serve(socket.on("error", () => {})),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

for (const scheme of ["tls", "wss"]) {
  test(`${scheme}: trusts only the right authority, for the right host`, async (t) => {
    const { tlsCa, flags } = certificateFor("DNS:localhost");
    const daemon = await startDaemon(t, { flags, address: `${scheme}:127.0.0.1:0` });
    const address = daemon.address.replace("127.0.0.1", "localhost");
    await refused(connect({ address }), "no_connection", /self-signed/);
    const other = certificateFor("DNS:localhost").tlsCa;
    await refused(connect({ address, tlsCa: other }), "no_connection", /certificate/);
    await refused(connect({ address: daemon.address, tlsCa }), "no_connection", /altnames/);
    await (await connectFor(t, { address: daemon.address, tlsInsecure: true })).ping();

    const world = await connectFor(t, { address, tlsCa });
    const handles = await world.spawnMany(200_000);
    assert.deepEqual((await world.getMany(handles)).handles.array(), handles.array());
  });
}

test("the environment gives a Unix socket and a token, which no message repeats", async (t) => {
  const address = `unix:${join(temporaryFolder(), "socket")}`;
  await startDaemon(t, { address, variables: { ECSD_TOKEN: TOKEN } });
  await refused(connect(address), "access_denied");
  await refused(connect({ address, token: `${TOKEN} x` }), "invalid_argument", /^(?!.*0123)/);
  process.env.ECSD_SERVER = address;
  process.env.ECSD_TOKEN_FILE = fileWith("token", `\ufeff${TOKEN}\n`);
  t.after(() => ["ECSD_SERVER", "ECSD_TOKEN_FILE"].forEach((name) => delete process.env[name]));
  await (await connectFor(t)).ping();
});

test("bad options are refused before anything is sent", async (t) => {
  const address = await listen(t, () => assert.fail("the client connected"));
  for (const [options, message] of [
    [{ address: "localhost" }, /is not HOST:PORT/],
    [{ address: `http://${address}` }, /is not HOST:PORT/],
    [{ address, tlsInsecure: true }, /neither tls: nor wss:/],
    [{ address: `ws://${address}/`, tlsCa: "ca.pem" }, /neither tls: nor wss:/],
    [{ address: `tls:${address}`, tlsCa: fileWith("ca.pem", "junk") }, /no PEM certificate/],
    [{ address, timeout: 5 }, /no option "timeout"/],
    [{ address, timeoutMs: NaN }, /timeoutMs takes/],
  ]) {
    await refused(connect(options), "invalid_argument", message);
  }
});

test("a server that is not ecsd, or says nothing, is given up on", async (t) => {
  const web = await listen(t, (socket) => socket.resume().end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  await refused(connect(web), "malformed", /not an ecsd server/);
  await refused(connect(`ws:${web}`), "no_connection", /400/);
  const address = await listen(t, (socket) => socket.resume());
  await refused(connect({ address, timeoutMs: 20 }), "no_connection", /silent for 20 ms/);
  await assert.rejects(connect({ address, signal: AbortSignal.timeout(5) }), {
    name: "TimeoutError",
  });
});

test("an aborted call says whether it may have run, and later calls go on", async (t) => {
  const daemon = await startDaemon(t);
  const world = await connectFor(t, daemon.address);
  const controller = new AbortController();
  const { signal } = controller;
  daemon.signal("SIGSTOP");
  const reads = Array.from({ length: 20 }, () => world.count({ signal }));
  const sent = world.spawn({}, { signal });
  const held = world.spawn({ Unknown: true }, { signal });
  controller.abort();
  const aborted = [...reads, held, world.spawn({}, { signal })];
  await Promise.all([
    ...aborted.map((call) => assert.rejects(call, { name: "AbortError" })),
    refused(sent, "outcome_unknown"),
  ]);
  daemon.signal("SIGCONT");
  assert.equal(await world.count(), 1);
});

test("a silent server fails a read, and leaves a write in doubt", async (t) => {
  const daemon = await startDaemon(t);
  let isMute = false;
  const address = await listen(t, (client) => {
    const server = net.connect(daemon.address.split(":")[1], "127.0.0.1").on("error", () => {});
    client.on("close", () => server.destroy()).pipe(server);
    server.once("data", (welcome) => {
      client.write(welcome);
      server.on("data", (bytes) => isMute || client.write(bytes));
    });
  });
  const world = await connectFor(t, { address, timeoutMs: 400 });
  const watch = await world.watch();
  await watch.next();
  isMute = true;
  await refused(world.count(), "no_connection", /silent/);
  await refused(world.spawn(), "outcome_unknown", /silent/);
  isMute = false;
  assert.equal((await watch.next()).value.added.length, 1);
  assert.equal(await world.count(), 1);
});

test("thousands of pipelined writes run once each, in order, over a link that keeps failing", async (t) => {
  const daemon = await startWorld(t);
  const random = seeded(7);
  let cuts = 0;
  const address = await listen(t, (client) => {
    const server = net.connect(daemon.address.split(":")[1], "127.0.0.1").on("error", () => {});
    client.on("close", () => server.destroy()).pipe(server);
    let left = random(60_000);
    server.on("data", (bytes) => {
      if (left < 0) return;
      // In two pieces, to split frames anywhere.
      const split = random(bytes.length);
      client.write(bytes.subarray(0, Math.min(split, left)));
      client.write(bytes.subarray(split, Math.max(split, left)));
      if ((left -= bytes.length) >= 0) return;
      cuts++;
      client.end();
    });
  });
  const world = await connectFor(t, address);
  const entity = await world.spawn({ Bag: [] });
  const numbers = Array.from({ length: 5000 }, (_, i) => BigInt(i));
  await Promise.all(numbers.map((number) => world.push(entity, "Bag", [number])));
  assert.deepEqual((await world.get(entity)).components.Bag, numbers);
  assert.ok(cuts > 5, `${cuts} cuts`);
});

test("with the server gone, calls fail together, and work once it is back", async (t) => {
  const folder = temporaryFolder();
  const options = { flags: ["--data", join(folder, "world")], address: `unix:${folder}/socket` };
  const daemon = await startDaemon(t, options);
  const world = await connectFor(t, { address: options.address, reconnectTimeoutMs: 50 });
  await world.spawn();
  await daemon.stop();
  await refused(world.ping(), "no_connection", /cannot connect/);
  const calls = [world.spawn(), world.spawn({ Unknown: true }), world.count()];
  await Promise.all(calls.map((call) => refused(call, "no_connection")));
  await startDaemon(t, options);
  assert.equal(await world.count(), 1);
});

test("closing waits for the calls that were made, and refuses new ones", async (t) => {
  const daemon = await startWorld(t);
  const world = await connect(daemon.address);
  const spawned = world.spawn({ Enemy: true });
  await world.close();
  assert.deepEqual((await daemon.get(await spawned)).components, { "test.Enemy": {} });
  await refused(world.count(), "no_connection", /has been closed/);
  await refused(world.followLog(), "no_connection", /has been closed/);
});
