import { toText } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";

export interface Address {
  readonly place: { readonly path: string } | { readonly host: string; readonly port: number };
  readonly tls: boolean;
  /** For a WebSocket. */
  readonly url?: string;
}

export function parseAddress(text: string): Address {
  if (/^unix:./.test(toText(text, "address")))
    return { place: { path: text.slice(5) }, tls: false };
  if (/^wss?:\/\//.test(text) && URL.canParse(text)) {
    const { protocol, hostname, port, href } = new URL(text);
    const tls = protocol === "wss:";
    const host = hostname.replace(/^\[|\]$/g, "");
    return { place: { host, port: Number(port || (tls ? 443 : 80)) }, tls, url: href };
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
  return { place: { host, port }, tls: scheme === "tls" || scheme === "wss", url };
}
