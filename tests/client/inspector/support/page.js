import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launchBrowser } from "./browser.js";
import { startInspector } from "./programs.js";

/** Only a failing test waits this long. */
const patienceMs = 12_000;

/** A window is slow to open, so tests share one. Their ports differ, and so does their storage. */
let shared;
/** Its zone is far from UTC, and not by whole hours. */
const openWindow = async () =>
  (await launchBrowser()).newContext({
    viewport: { width: 1200, height: 800 },
    timezoneId: "Asia/Kathmandu",
  });
after(async () => (await shared)?.browser().close());

/** Fails the test if the page throws, or breaks its content security policy. */
export async function openUrl(t, url, options) {
  const context = await (shared ??= openWindow());
  // With its last tab, the window would close.
  if (context.pages().length === 0) await context.newPage();
  const page = await context.newPage();
  await page.emulateMedia({ colorScheme: options?.colorScheme ?? "light" });
  page.setDefaultTimeout(patienceMs);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (/Content Security|Trusted/.test(message.text())) faults.push(message.text());
  });
  t.after(async () => {
    await page.close();
    // Not by throwing, which would skip the hooks that stop programs.
    if (faults.length > 0) {
      console.error(faults.join("\n"));
      process.exitCode = 1;
    }
  });
  await page.goto(url);
  return page;
}

/** Starts an inspector for the daemon, and opens it. */
export async function inspect(t, daemon, fragment = "", options = {}) {
  const { url } = await startInspector(t, daemon);
  return openUrl(t, `${url}/#${fragment}`, options);
}

/** Waits until `read` gives what is expected, or text that matches it. */
export async function eventually(read, expected) {
  for (const end = Date.now() + patienceMs; ; await sleep(25)) {
    const value = await read();
    try {
      if (expected instanceof RegExp) assert.match(value, expected);
      else assert.deepEqual(value, expected);
      return value;
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const shows = (page, selector, expected) =>
  eventually(() => page.locator(selector).innerText(), expected);

export const field = (page, label) => page.getByLabel(label, { exact: true });

export const holds = (page, label, expected) =>
  eventually(() => field(page, label).inputValue(), expected);

export async function enter(page, label, text) {
  await field(page, label).fill(text);
  await field(page, label).press("Enter");
}

/** The text of one of the table's columns, by its class. */
export const column = (page, name) => page.locator(`#grid-rows .${name}`).allTextContents();

export const inUrl = (page, name) =>
  new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name);

/** The URLs of the requests that the page makes to one route from now on. */
export function requestsTo(page, route) {
  const urls = [];
  page.on("request", (request) => {
    if (request.url().includes(`/api/${route}`)) urls.push(new URL(request.url()));
  });
  return urls;
}
