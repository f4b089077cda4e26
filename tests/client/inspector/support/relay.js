import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * Stands between a client and a daemon. `before(text, action)` holds back the next message that has
 * the text until the action is done, and so puts another client's write exactly in front of it.
 */
export async function startRelay(t, daemon) {
  const [host, port] = daemon.address.split(":");
  const sockets = new Set();
  let trap = null;
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host, port, noDelay: true });
    for (const socket of [client, server]) {
      sockets.add(socket.on("error", () => {}));
      socket.on("close", () => [client, server].forEach((end) => end.destroy()));
    }
    server.pipe(client);
    client.on("data", async (bytes) => {
      if (trap && bytes.includes(trap.text)) {
        const { action, done } = trap;
        trap = null;
        client.pause();
        await action().finally(done);
        client.resume();
      }
      server.write(bytes);
    });
  });
  await once(relay.listen(0, host), "listening");
  t.after(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    address: `${host}:${relay.address().port}`,
    before: (text, action) => new Promise((done) => (trap = { text, action, done })),
  };
}
