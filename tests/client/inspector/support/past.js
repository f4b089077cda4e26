// Worlds that have a history, and how the page shows it.

import { fileURLToPath } from "node:url";

import { eventually } from "./page.js";
import { startDaemon, temporaryFolder } from "./programs.js";

export const markup = "<img src=x>";

/** A daemon with a data directory, which knows the components of past.fbs. */
export async function startRecorded(t, { flags = [], variables } = {}) {
  const data = temporaryFolder();
  const all = ["--data", data, "--sync", "never", ...flags];
  const world = await startDaemon(t, { flags: all, variables });
  await world.ctl("define", fileURLToPath(new URL("past.fbs", import.meta.url)));
  return {
    ...world,
    data,
    spawn: (name, ...values) => world.ctl("--as", "maker", "spawn", "--name", name, ...values),
    stats: async () => JSON.parse(await world.ctl("stats")),
    /** So many requests, a few at a time. */
    async repeat(count, ...words) {
      let left = count;
      const work = async () => {
        while (left-- > 0) await world.ctl(...words);
      };
      await Promise.all([work(), work(), work()]);
    },
  };
}

const squeezed = async (locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

export const lineLocator = (page) => page.locator("#history-lines > li");

/** Each without its time and its button. */
export const linesOf = async (page) =>
  (await squeezed(lineLocator(page))).map((text) =>
    text.replace(/ ([\d-]{10} )?[\d:.]{12}( Restore…| Go)?/, ":"),
  );

export const listsEffects = (page, expected) =>
  eventually(() => squeezed(page.locator("#restore-effects li")), expected);
