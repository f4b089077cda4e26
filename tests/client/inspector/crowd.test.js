// What slow, large and numerous requests can and cannot do to the HTTP server.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";

import { eventually } from "./support/page.js";
import { bin, start, startDaemon } from "./support/programs.js";

const token = "a-token-for-the-tests";
const bearer = { Authorization: `Bearer ${token}` };
const mebibyte = Buffer.alloc(1 << 20, "a");
const spawnHead = (length) =>
  `POST /api/spawn HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\n` +
  `Content-Length: ${length}\r\n\r\n`;

async function startServing(t, command, openFiles = 1024) {
  const variables = { ECSD_TOKEN: token };
  const world = await startDaemon(t, { variables });
  const words = [command, "--server", world.address, "--listen", "127.0.0.1:0", "--timeout", "1m"];
  const limited = ["-c", `ulimit -n ${openFiles} && exec "$@"`, "-"];
  const { line, stop } = await start(
    t,
    "/bin/sh",
    [...limited, join(bin, "ecsctl"), ...words],
    variables,
  );
  const page = command === "ui" ? `${line}/api/rows?offset=0&limit=1` : line;
  const visit = async () => (await fetch(page, { headers: bearer })).status;
  return { url: line, port: new URL(line).port, world, visit, stop };
}

/** Sends `opening`, and then a byte now and then until the server closes the connection. */
async function drip(t, port, ...opening) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  const sender = { isOpen: true };
  socket.resume();
  sender.closed = new Promise((done) => socket.on("close", done));
  for (const part of opening) await new Promise((done) => socket.write(part, done));
  const timer = setInterval(() => socket.write("a"), 500);
  sender.closed.then(() => {
    clearInterval(timer);
    sender.isOpen = false;
  });
  t.after(() => socket.destroy());
  return sender;
}

const several = (length, make) => Promise.all(Array.from({ length }, make));
const countOpen = (senders) => senders.filter(({ isOpen }) => isOpen).length;

describe("the HTTP server", { concurrency: true, timeout: 120_000 }, () => {
  for (const command of ["ui", "metrics"]) {
    test(`of ${command} answers a visitor through a crowd of slow senders`, async (t) => {
      const { port, visit, stop } = await startServing(t, command);
      await several(300, () => drip(t, port, "GET / HTTP/1.1\r\nHost: localhost\r\nX: "));
      assert.equal(await visit(), 200);
      assert.equal(await stop(), 0);
    });

    test(`of ${command} stops reading a line or headers that do not end`, async (t) => {
      const { port, visit } = await startServing(t, command);
      for (const [opening, filling] of [
        ["GET /", mebibyte],
        ["GET / HTTP/1.1\r\nX: ", mebibyte],
        ["GET / HTTP/1.1\r\n", Buffer.alloc(1 << 20, "X: abc\r\n")],
      ]) {
        const socket = connect(port, "127.0.0.1").on("error", () => {});
        socket.write(opening);
        let sent = 0;
        while (sent < 64 && !(await new Promise((done) => socket.write(filling, done)))) sent++;
        socket.destroy();
        assert.ok(sent < 64, opening);
      }
      assert.equal(await visit(), 200);
    });
  }

  test("closes a connection that drips its line, its headers or its body, but not a stream", async (t) => {
    const { url, port, world } = await startServing(t, "ui");
    const events = (await fetch(`${url}/api/events`, { headers: bearer })).body.getReader();
    const senders = await Promise.all(
      ["GET /", "GET / HTTP/1.1\r\nX: ", spawnHead(16 << 20)].map((text) => drip(t, port, text)),
    );
    await Promise.all(senders.map(({ closed }) => closed));
    assert.equal(await world.ctl("query", "--count"), "0");

    await world.ctl("log", "--write", "the stream is still read");
    for (let text = ""; !text.includes("the stream is still read");) {
      text += Buffer.from((await events.read()).value);
    }
    await events.cancel();
  });

  test("answers HEAD as it does GET, and keeps no stream open for it", async (t) => {
    const { url } = await startServing(t, "ui");
    const status = async (path, headers) =>
      (await fetch(url + path, { method: "HEAD", headers })).status;
    assert.equal(await status("/"), 200);
    assert.equal(await status("/api/events"), 401);
    assert.equal(await status("/api/spawn", bearer), 404);
    // There are places for 12 streams.
    for (let i = 0; i < 13; i++) await eventually(() => status("/api/events", bearer), 200);
  });

  test("gives no thread to a body that is still coming", async (t) => {
    const { port, visit } = await startServing(t, "ui");
    // So much at the start earns them a minute more.
    const senders = await several(30, () => drip(t, port, spawnHead(2 << 20), mebibyte));
    assert.equal(await visit(), 200);
    assert.equal(countOpen(senders), 30);
  });

  test("leaves a crowd only half of its open files", async (t) => {
    const { port, visit } = await startServing(t, "ui", 64);
    const senders = await several(50, () => drip(t, port, spawnHead(2 << 20), mebibyte));
    await eventually(() => countOpen(senders) <= 32, true);
    assert.equal(await visit(), 200);
  });

  test("holds at most 64 MiB of bodies, and makes room for a new one", async (t) => {
    const { url, port } = await startServing(t, "ui");
    const most = Array(15).fill(mebibyte);
    const senders = await several(6, () => drip(t, port, spawnHead(16 << 20), ...most));
    await eventually(() => countOpen(senders) <= 4, true);
    const body = Buffer.alloc(16 << 20, " ");
    const response = await fetch(`${url}/api/links`, { method: "POST", headers: bearer, body });
    assert.equal(response.status, 200);
    await eventually(() => countOpen(senders) <= 3, true);
  });

  test("turns away requests past 128 while the daemon is silent, and still serves the page", async (t) => {
    const { url, visit, world } = await startServing(t, "ui");
    world.stop("SIGSTOP");
    let visits;
    try {
      visits = Array.from({ length: 129 }, visit);
      assert.equal(await Promise.race(visits), 503);
      assert.equal((await fetch(url)).status, 200);
    } finally {
      world.stop("SIGCONT");
    }
    assert.equal((await Promise.all(visits)).filter((status) => status === 200).length, 128);
  });
});
