// How Node reaches the server: TCP or a Unix socket, perhaps under TLS, perhaps with a WebSocket in it.

import { webcrypto } from "node:crypto";
import { readFileSync } from "node:fs";
import * as net from "node:net";
import { env, nextTick } from "node:process";
import * as tls from "node:tls";

import WebSocket from "ws";

import { optional, toBool, toText } from "../protocol/checks.js";
import { invalid, messageOf } from "../protocol/errors.js";
import type { Address } from "./address.js";
import { Roster } from "./roster.js";
import {
  toToken,
  type ConnectOptions,
  type Link,
  type LinkEvents,
  type Route,
} from "./settings.js";

const DEFAULT_ADDRESS = "127.0.0.1:7340";
const SLAB_BYTES = 4 * 1024 * 1024;
const LEAST_READ_BYTES = 1024 * 1024;

export const nodeRoute: Route = (options) => {
  const roster = new Roster(options.address ?? (env.ECSD_SERVER || DEFAULT_ADDRESS));
  const trust = trustFor(roster.given[0], options);
  return {
    roster,
    crypto: webcrypto,
    token: findToken(options.token),
    dial: (address, events) => dial(address, trust, events),
  };
};

function readFile(path: string, source: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw invalid(`cannot read the file in ${source}: ${messageOf(error)}`);
  }
}

function findToken(given: string | undefined): string | undefined {
  if (given) return toToken(given, "the options");
  const { ECSD_TOKEN: text, ECSD_TOKEN_FILE: path } = env;
  if (text && path) throw invalid("both ECSD_TOKEN and ECSD_TOKEN_FILE are set; keep one");
  if (path) return toToken(readFile(path, "ECSD_TOKEN_FILE"), path);
  return text ? toToken(text, "ECSD_TOKEN") : undefined;
}

function trustFor(address: Address, options: ConnectOptions): tls.ConnectionOptions | undefined {
  const given = optional(toText, options.tlsCa, "tlsCa");
  const insecure = optional(toBool, options.tlsInsecure, "tlsInsecure");
  if (!address.tls) {
    if (!given && !insecure) return undefined;
    throw invalid("an option for TLS is given, but the address has neither tls: nor wss:");
  }
  if (given && insecure)
    throw invalid("tlsCa is given, but tlsInsecure would not use it; keep one");
  const [path, source] = given ? [given, "tlsCa"] : [env.ECSD_TLS_CA, "ECSD_TLS_CA"];
  const ca = path && !insecure ? readFile(path, source) : undefined;
  // Node would pass over anything else in silence.
  if (ca?.includes("CERTIFICATE-----") === false) throw invalid(`${path} has no PEM certificate`);
  // The file may hold the server's own certificate, whoever signed it.
  return { ca, allowPartialTrustChain: true, minVersion: "TLSv1.2", rejectUnauthorized: !insecure };
}

/** It goes by where the socket has led, since a name may resolve anew at any time. */
function isForgottenTls(socket: net.Socket): boolean {
  const peer = socket.remoteAddress;
  return Boolean(env.ECSD_TLS_CA && peer && !/^(::1$|(::ffff:)?127\.)/.test(peer));
}

function openSocket(
  { place, tlsName }: Address,
  trust: tls.ConnectionOptions | undefined,
  onread: net.OnReadOpts,
): net.Socket {
  if (!trust || "path" in place) return net.connect({ ...place, onread });
  // An absolute name resolves with its last dot, and no certificate has that.
  const name = tlsName.replace(/\.$/, "");
  return tls.connect({
    ...place,
    ...trust,
    servername: net.isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
    ...{ onread },
  });
}

/** By itself, Node reads 64 KiB at a time, each into new memory. */
function readInto(space: () => Uint8Array, take: (bytes: Uint8Array) => void): net.OnReadOpts {
  return {
    buffer: space,
    callback(count, buffer) {
      take(buffer.subarray(0, count));
      return true;
    },
  };
}

/** No byte of a slab is used twice, since `ws` keeps views of what it has been given. */
function readForWebSocket(take: (bytes: Uint8Array) => void): net.OnReadOpts {
  let free = Buffer.alloc(0);
  return readInto(
    () => (free = free.length < LEAST_READ_BYTES ? Buffer.allocUnsafeSlow(SLAB_BYTES) : free),
    (bytes) => {
      free = free.subarray(bytes.length);
      take(bytes);
    },
  );
}

function dial(
  address: Address,
  trust: tls.ConnectionOptions | undefined,
  events: LinkEvents,
): Link {
  const onread = address.url
    ? readForWebSocket((bytes) => socket.push(bytes))
    : readInto(
        () => events.space(),
        (bytes) => events.received(bytes),
      );
  const socket: net.Socket = openSocket(address, trust, onread).setNoDelay();
  let webSocket: WebSocket | undefined;
  socket.on("error", (error) => events.closed(error));
  socket.once(trust ? "secureConnect" : "connect", () => {
    if (!trust && isForgottenTls(socket)) {
      const advice = "nothing was sent; use tls: or wss:, or unset ECSD_TLS_CA to talk in clear";
      events.closed(invalid(`ECSD_TLS_CA is set, but this address has no TLS, so ${advice}`));
    } else if (address.url) {
      webSocket = upgrade(socket, address.url, events);
    } else {
      socket.on("close", () => events.closed("the server closed the connection"));
      events.opened();
    }
  });
  return {
    send(pieces) {
      // Requests that are made together leave together.
      if (!socket.writableCorked) {
        socket.cork();
        nextTick(() => socket.uncork());
      }
      for (const piece of pieces) {
        if (webSocket) webSocket.send(piece);
        else socket.write(piece);
      }
    },
    unsentBytes: () => socket.writableLength,
    close() {
      // A goodbye would wait behind what the server has not taken.
      if (socket.connecting || socket.writableLength > 0) return void socket.destroy();
      webSocket?.close();
      socket.unref().destroySoon();
    },
  };
}

function upgrade(socket: net.Socket, url: string, events: LinkEvents): WebSocket {
  return new WebSocket(url, { createConnection: () => socket, perMessageDeflate: false })
    .on("open", () => events.opened())
    .on("message", (data) => events.received(data as Buffer))
    .on("error", (error) => events.closed(error))
    .on("close", () => events.closed("the server closed the connection"));
}
