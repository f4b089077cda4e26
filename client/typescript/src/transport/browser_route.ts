// How a page reaches the server: with the browser's own WebSocket.

import { EcsdError, invalid, messageOf } from "../protocol/errors.js";
import { Roster } from "./roster.js";
import { toToken, type Link, type LinkEvents, type Route } from "./settings.js";

export const browserRoute: Route = ({ address = "", token, tlsCa, tlsInsecure }) => {
  const roster = address && new Roster(address);
  if (!roster || roster.given.some(({ url }) => !url)) {
    throw invalid("a browser needs an address such as ws:HOST:PORT or wss:HOST:PORT");
  }
  if (tlsCa !== undefined || tlsInsecure) {
    throw invalid("tlsCa and tlsInsecure are for Node; a browser decides itself whom to trust");
  }
  return {
    roster,
    crypto,
    token: token ? toToken(token, "the options") : undefined,
    dial: ({ url = "" }, events) => dial(url, events),
  };
};

/** A page that came over HTTPS is refused ws: at once. */
function open(url: string): WebSocket {
  try {
    return new WebSocket(url);
  } catch (cause) {
    throw new EcsdError("no_connection", `cannot connect to ${url}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function dial(url: string, events: LinkEvents): Link {
  const socket = open(url);
  socket.binaryType = "arraybuffer";
  // A browser does not tell a page why it could not connect.
  let cause = `is the server listening there, with --allow-origin ${globalThis.origin}?`;
  socket.onopen = () => {
    cause = "the connection was closed";
    events.opened();
  };
  socket.onmessage = ({ data }) => events.received(new Uint8Array(data as ArrayBuffer));
  socket.onclose = () => events.closed(cause);
  return {
    // It refuses to send shared memory.
    send: (pieces) =>
      pieces.forEach((each) =>
        socket.send(each.buffer instanceof ArrayBuffer ? each : each.slice()),
      ),
    unsentBytes: () => socket.bufferedAmount,
    close: () => socket.close(),
  };
}
