import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { enter, eventually, field, holds, openUrl, shows } from "./support/page.js";
import { startInspector, startWorld } from "./support/programs.js";

const token = "a+long/enough=token";
const readToken = "one-that-only-reads";
const rows = "/api/rows?offset=0&limit=1";

/** Unlike fetch, it sends any header. Gives the response once its headers have come. */
async function ask(url, headers = {}, body = undefined) {
  const method = body === undefined ? "GET" : "POST";
  const [response] = await once(
    request(url, { method, headers, agent: false }).end(body),
    "response",
  );
  return response.on("error", () => {}).resume();
}

const statusOf = async (...given) => (await ask(...given)).statusCode;

test("only loopback names and the page's own origin are answered", async (t) => {
  const world = await startWorld(t);
  const { url } = await startInspector(t, world);
  const { port } = new URL(url);
  for (const [headers, expected] of [
    [{}, 200],
    [{ Host: `LocalHost:${port}`, Origin: `http://localhost:${port}` }, 200],
    [{ Host: "[::1]:8000", "Sec-Fetch-Site": "same-origin" }, 200],
    [{ Host: `other.example:${port}`, Origin: `http://other.example:${port}` }, 403],
    [{ Host: "localhost.other.example" }, 403],
    [{ Host: "127.0.0.1.other.example" }, 403],
    [{ Origin: "http://other.example" }, 403],
    [{ Origin: "http://127.0.0.1:1", "Sec-Fetch-Site": "same-origin" }, 403],
    [{ Origin: "null" }, 403],
    [{ "Sec-Fetch-Site": "same-site" }, 403],
    [{ "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate" }, 403],
  ]) {
    assert.equal(await statusOf(url + rows, headers), expected, JSON.stringify(headers));
    assert.equal(await statusOf(`${url}/api/spawn`, headers, ""), expected);
  }
  assert.equal(await world.ctl("query", "--count"), "3");

  const linked = await ask(url, { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate" });
  assert.equal(linked.statusCode, 200);
  assert.match(linked.headers["content-security-policy"], /default-src 'none'.*ancestors 'none'/);
  assert.equal(linked.headers["x-content-type-options"], "nosniff");
  assert.equal(await statusOf(`${url}/api/spawn`), 404);

  // The body of a refused request must not be taken for the next one.
  const inner = "POST /api/spawn HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n";
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  socket.write(inner.replace("0\r\n", `${inner.length}\r\nOrigin: http://other.example\r\n`));
  assert.match(String(await once(socket, "data")), /^HTTP\/1.1 403/);
  socket.write(inner);
  await text(socket).catch(() => {});
  assert.equal(await world.ctl("query", "--count"), "3");
});

test("another site's page can neither change the world nor read it", async (t) => {
  const world = await startWorld(t);
  const { url } = await startInspector(t, world);
  const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  t.after(() => {
    site.close();
    site.closeAllConnections();
  });
  await once(site, "listening");
  const page = await openUrl(t, `http://127.0.0.1:${site.address().port}`);
  const wasRead = await page.evaluate(
    async ([base, path]) => {
      await fetch(`${base}/api/spawn`, { method: "POST", mode: "no-cors", body: "" }).catch(
        () => {},
      );
      return fetch(base + path).then(Boolean, () => false);
    },
    [url, rows],
  );
  assert.equal(wasRead, false);
  assert.equal(await world.ctl("query", "--count"), "0");
});

test("bodies, pages of rows and streams are bounded", async (t) => {
  const world = await startWorld(t);
  const { url, stop } = await startInspector(t, world);
  const spawn = `${url}/api/spawn`;
  assert.equal(await statusOf(spawn, {}, Buffer.alloc((16 << 20) + 1)), 413);
  assert.equal(await statusOf(spawn, { "Content-Encoding": "gzip" }, ""), 411);
  assert.equal(await statusOf(`${url}/api/rows?offset=0&limit=501`), 422);
  assert.equal(await statusOf(`${spawn}?world=0123`, {}, ""), 422);
  assert.equal(await world.ctl("query", "--count"), "0");

  const streams = await Promise.all(Array.from({ length: 30 }, () => ask(`${url}/api/events`)));
  const open = streams.filter(({ statusCode }) => statusCode === 200);
  assert.equal(open.length, 12);
  assert.equal(await statusOf(url + rows), 200);
  open[0].destroy();
  await eventually(() => statusOf(`${url}/api/events`), 200);
  assert.equal(await stop(), 0);
});

test("it refuses to start beyond loopback without a token, or on a port that is taken", async (t) => {
  const world = await startWorld(t);
  await assert.rejects(startInspector(t, world, {}, "0.0.0.0:0"), /with 2: .*needs a token/);
  const { url } = await startInspector(t, world);
  await assert.rejects(startInspector(t, world, {}, new URL(url).host), /with 2: .*in use/);
  await world.stop();
  await assert.rejects(startInspector(t, world), /with 3/);
});

test("with a token, all data needs it, on loopback and beyond", async (t) => {
  const variables = { ECSD_TOKEN: token };
  const world = await startWorld(t, { variables });
  const bearer = { Authorization: `Bearer ${token}` };
  for (const host of ["127.0.0.1", "0.0.0.0"]) {
    const started = await startInspector(t, world, variables, `${host}:0`);
    const url = started.url.replace(host, "127.0.0.1");
    for (const route of ["rows", "entity", "plot", "events", `rows?token=${token}`]) {
      assert.equal(await statusOf(`${url}/api/${route}`), 401);
    }
    for (const route of ["edit", "spawn", "seek", "links"]) {
      assert.equal(await statusOf(`${url}/api/${route}`, { Authorization: "Bearer no" }, ""), 401);
    }
    assert.equal(await statusOf(url + rows, bearer), 200);
    const proxied = { ...bearer, Origin: "https://proxy.example", "Sec-Fetch-Site": "same-origin" };
    assert.equal(await statusOf(url + rows, proxied), 200);
    assert.equal(await statusOf(url + rows, { ...proxied, "Sec-Fetch-Site": "cross-site" }), 403);
    const named = await statusOf(url + rows, { ...bearer, Host: "proxy.example" });
    assert.equal(named, host === "0.0.0.0" ? 200 : 403);
  }
});

test("the token comes from a form or the fragment, and one that only reads cannot edit", async (t) => {
  const world = await startWorld(t, {
    variables: { ECSD_TOKEN: token, ECSD_READ_TOKEN: readToken },
  });
  await world.ctl("spawn", "--name", "hero", "Health.hp=1");

  const reader = await startInspector(t, world, { ECSD_TOKEN: readToken });
  const page = await openUrl(t, `${reader.url}/#entity=hero`);
  await enter(page, "Token", "a-guess");
  await shows(page, "#login-error", "The server does not accept that token.");
  await enter(page, "Token", readToken);
  await holds(page, "Health.hp", "1");
  await shows(page, "#access", "Read-only");
  assert.equal(await field(page, "Health.hp").isEditable(), false);
  assert.equal(await page.getByRole("button", { name: /spawn|remove/i }).count(), 0);

  const writer = await startInspector(t, world, { ECSD_TOKEN: token });
  // In the first tab, Chromium might still fetch that page's icon, under this one's policy.
  const tab = await openUrl(t, "about:blank");
  const urls = [];
  tab.on("request", (made) => urls.push(decodeURIComponent(made.url())));
  await tab.goto(`${writer.url}/#entity=hero&token=${token}`);
  await enter(tab, "Health.hp", "2");
  await eventually(async () => (await world.get("hero")).components["test.Health"].hp, 2);
  assert.deepEqual(
    [decodeURIComponent(tab.url()), ...urls].filter((url) => url.includes("enough")),
    [],
  );
});
