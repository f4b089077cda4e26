// What fills the journal, and how far back history will reach.

import { byId, setNotice } from "../core/dom.js";
import { bytes, count, span } from "../core/format.js";
import { schema, shortName } from "../core/schema.js";
import { addSheet } from "./sheet.js";

/** @import {History, Share} from "../core/types.js" */

/** @param {Share[]} shares @param {number} total @param {(name: string) => string} label */
function shareRows(shares, total, label) {
  return shares.map(({ name, bytes: weight }) => ({
    key: name,
    cells: [label(name), bytes(weight), `${count((100 * weight) / total)}%`],
    weight,
  }));
}

/** @param {string} name */
const componentLabel = (name) =>
  shortName(name) + (schema.value.get(name)?.ecsd_sampled ? " (sampled)" : "");

/** @returns {(history: History | null) => void} */
export function addJournalSheets() {
  const [byComponent, byClient] = ["Component", "Client"].map((heading) =>
    addSheet(byId("journal-sheets"), `Journal by ${heading.toLowerCase()}`, [
      heading,
      "Since the start",
      "Share",
    ]),
  );
  return (history) => {
    const { components = [], clients = [], advice, reach_s: reach = 0 } = history ?? {};
    // Every byte is some client's, but not every byte is a component's.
    const total = clients.reduce((sum, share) => sum + share.bytes, 0) || 1;
    byComponent(shareRows(components, total, componentLabel), components.length);
    byClient(shareRows(clients, total, String), clients.length);
    const warning = `At this rate, history will reach back only ${span(reach)}. ${advice}`;
    setNotice(byId("advice"), advice ? warning : "");
  };
}
