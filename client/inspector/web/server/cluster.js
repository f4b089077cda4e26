// A cluster, as its leader sees it.

import { byId } from "../core/dom.js";
import { count, counted } from "../core/format.js";
import { addSheet } from "./sheet.js";

/** @import {Stats} from "../core/types.js" */

/** @param {Stats} stats */
export function clusterTiles({ cluster }) {
  if (!cluster) return [];
  const { name, term, leader, members, min_copies: needed } = cluster;
  const inSync = members.filter((member) => member.in_sync).length;
  return [
    {
      key: "Cluster",
      value: term,
      figure: `Term ${count(term)}`,
      detail: `${name} is led by ${leader}`,
      isBad: !cluster.takes_writes,
    },
    {
      key: "In sync",
      value: inSync,
      figure: `${count(inSync)} of ${count(members.length)}`,
      detail: `A change needs ${counted(needed, "copy", "copies")}`,
      isBad: inSync < Math.max(needed, members.length),
    },
  ];
}

/** @returns {(stats: Stats) => void} */
export function addMemberSheet() {
  const headings = ["Address", "Role", "In sync", "Sequence", "Records behind"];
  const show = addSheet(byId("sheets"), "Members", headings);
  return ({ cluster }) => {
    const rows = (cluster?.members ?? []).map((member) => ({
      key: member.id,
      cells: [
        member.address,
        member.seeding ? "Seeding" : member.role.replace(/^./, (first) => first.toUpperCase()),
        member.in_sync ? "Yes" : "No",
        member.connected ? count(member.sequence) : "Unknown",
        member.connected ? count(member.lag_records) : "Unknown",
      ],
      weight: member.lag_records,
    }));
    show(rows, rows.length);
  };
}
