import { invalid } from "../protocol/errors.js";

export interface Address {
  readonly text: string;
  readonly place: { readonly path: string } | { readonly host: string; readonly port: number };
  readonly tls: boolean;
  /** The name that the certificate must have. */
  readonly tlsName: string;
  /** For a WebSocket. */
  readonly url?: string;
}

export function parseAddress(text: string): Address {
  if (/^unix:./.test(text))
    return { text, place: { path: text.slice(5) }, tls: false, tlsName: "" };
  if (/^wss?:\/\//.test(text) && URL.canParse(text)) {
    const { protocol, hostname, port, href } = new URL(text);
    const tls = protocol === "wss:";
    const host = hostname.replace(/^\[|\]$/g, "");
    const place = { host, port: Number(port || (tls ? 443 : 80)) };
    return { text, place, tls, tlsName: host, url: href };
  }
  const match = /^(?:(tls|wss?):)?((?:\[([\w:.%]+)\]|([\w.-]+)):(\d{1,5}))$/.exec(text);
  const [, scheme, authority, ipv6, name, digits]: (string | undefined)[] = match ?? [];
  const [host, port] = [ipv6 ?? name, Number(digits)];
  if (!host || port < 1 || port > 65535) {
    throw invalid(
      `"${text}" is not HOST:PORT, that after tls:, ws: or wss:, a WebSocket URL, or unix:PATH`,
    );
  }
  const url = scheme?.startsWith("ws") ? `${scheme}://${authority}/` : undefined;
  const tls = scheme === "tls" || scheme === "wss";
  return { text, place: { host, port }, tls, tlsName: host, url };
}
