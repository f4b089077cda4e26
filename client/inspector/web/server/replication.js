// The server's role: how a replica stands with its leader, and which replicas follow.

import { byId } from "../core/dom.js";
import { count, counted, nanoseconds, span } from "../core/format.js";
import { addSheet } from "./sheet.js";

/** @import {Stats} from "../core/types.js" */

/**
 * Why a replica is not following its leader. It is empty if it is, and for any other server.
 * @param {Stats["replication"] | undefined} replication
 */
export function hindranceOf(replication) {
  if (replication?.role !== "replica") return "";
  if (replication.problem) return replication.problem;
  if (replication.seeding) return "it is fetching a new copy of the world";
  return replication.connected ? "" : "it is not connected";
}

/** @param {number} us */
const lagText = (us) => (us === 0 ? "None" : us < 1e6 ? nanoseconds(us * 1000) : span(us / 1e6));

/** @param {Stats} stats */
export function replicationTiles({ replication }) {
  if (!replication) return [];
  const { length } = replication.replicas;
  if (replication.role === "leader") {
    const detail = `${counted(length, "replica follows", "replicas follow")} it`;
    return length ? [{ key: "Role", value: length, figure: "Leader", detail, isBad: false }] : [];
  }
  const { leader, connected, lag_us: lag, lag_records: records } = replication;
  const isBad = hindranceOf(replication) !== "";
  const link = `${connected ? "Connected" : "Not connected"} to ${leader}`;
  const behind = `${counted(records, "record")} behind${connected ? "" : ", when it last heard"}`;
  return [
    { key: "Role", value: Number(connected), figure: "Replica", detail: link, isBad },
    { key: "Lag", value: lag, figure: lagText(lag), detail: behind, isBad },
  ];
}

/** @returns {(stats: Stats) => void} */
export function addReplicaSheet() {
  const headings = ["Address", "Token", "State", "Sequence", "Records behind"];
  const show = addSheet(byId("sheets"), "Replicas", headings);
  return ({ replication }) => {
    const rows = (replication?.replicas ?? []).map((replica) => ({
      key: String(replica.connection),
      cells: [
        replica.address,
        replica.token || "None",
        replica.seeding ? "Seeding" : "Following",
        count(replica.sequence),
        count(replica.lag_records),
      ],
      weight: replica.lag_records,
    }));
    show(rows, rows.length);
  };
}
