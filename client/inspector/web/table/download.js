// Saves all of the table's rows as a CSV file, which ecsctl writes.

import { call, messageOf } from "../core/api.js";
import { byId, make, setNotice, typed } from "../core/dom.js";
import { queryParts, watchView } from "../core/view.js";

/** @import {Parameters} from "../core/api.js" */

/** The browser may go on reading the file after the click. */
const keepFileMs = 60_000;

/** A plain link could not carry the token. @param {Parameters} parameters */
async function save(parameters) {
  const href = URL.createObjectURL(await (await call("download", parameters)).blob());
  make("a", { href, download: "entities.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), keepFileMs);
}

/** @param {() => Parameters} describeTable Its query, order and columns. */
export function startDownload(describeTable) {
  const button = typed("download", HTMLButtonElement);
  const showRefusal = (message = "") => setNotice(byId("download-error"), message);
  watchView([...queryParts], () => showRefusal());
  button.onclick = () => {
    if (button.ariaBusy) return;
    showRefusal();
    button.ariaBusy = "true";
    save(describeTable())
      .catch((error) => showRefusal(`The download failed: ${messageOf(error)}`))
      .finally(() => (button.ariaBusy = null));
  };
}
