// The server's statistics, and the rates that follow from one second's and the next's.

import { isSilent, server, stats, status } from "../core/connection.js";
import { byId, keyedList } from "../core/dom.js";
import { bytes, count, counted, nanoseconds, span, uptime } from "../core/format.js";
import { components, shortName } from "../core/schema.js";
import { currentTab, navigate, watchView } from "../core/view.js";
import { addMemberSheet, clusterTiles } from "./cluster.js";
import { addJournalSheets } from "./journal.js";
import { addReplicaSheet, replicationTiles } from "./replication.js";
import { addSheet } from "./sheet.js";
import { tileWidget } from "./tile.js";

/** @import {Stats} from "../core/types.js" */

/** How many figures a chart holds: one a second. */
const chartLength = 60;

/** @typedef {{now: Stats, before: Stats | null, isOld?: boolean}} Sample */

/** @param {boolean | undefined} isUnknown @param {string} amount */
const perSecond = (isUnknown, amount) => (isUnknown ? "…" : `${amount}/s`);

/**
 * Zero unless there are two figures to compare.
 * @param {Sample} sample
 * @param {(stats: Stats) => number | undefined} total
 */
function rate({ now, before }, total) {
  if (!before || now.uptime_ms <= before.uptime_ms) return 0;
  return (((total(now) ?? 0) - (total(before) ?? 0)) * 1000) / (now.uptime_ms - before.uptime_ms);
}

/** @param {Sample} sample */
function figuresOf(sample) {
  const { now } = sample;
  const requests = rate(sample, (given) => given.requests);
  const updates = rate(sample, (given) => given.watch_updates);
  const limit = now.memory_limit_bytes ? `of ${bytes(now.memory_limit_bytes)}; ` : "";
  const { history, latency_ns: latency, watch_rounds_ns: rounds } = now;
  /** @param {string} key @param {number} value @param {string} figure @param {string} detail */
  const tile = (key, value, figure, detail) => ({ key, value, figure, detail, isBad: false });
  const tiles = [
    tile(
      "Entities",
      now.entities,
      count(now.entities),
      `${counted(now.table_count, "table")}, ${count(now.expiring)} expiring`,
    ),
    tile(
      "Requests",
      requests,
      perSecond(!sample.before, count(requests)),
      `${count(now.requests)} in ${uptime(now.uptime_ms)}, ${count(now.refused)} refused`,
    ),
    tile(
      "Latency, p99",
      latency.p99,
      nanoseconds(latency.p99),
      `p50 ${nanoseconds(latency.p50)}, most ${nanoseconds(latency.max)}`,
    ),
    tile(
      "Watch updates",
      updates,
      perSecond(!sample.before, count(updates)),
      `${counted(now.watches, "watch", "watches")}; ${count(now.watch_updates)} sent, ${count(now.shared_watch_updates)} shared`,
    ),
    tile(
      "Watch rounds, p99",
      rounds.p99,
      nanoseconds(rounds.p99),
      `p50 ${nanoseconds(rounds.p50)}, most ${nanoseconds(rounds.max)}`,
    ),
    tile(
      "Memory",
      now.memory_bytes,
      bytes(now.memory_bytes),
      `${limit}world ${bytes(now.world_bytes)}`,
    ),
    tile(
      "Journal",
      history?.bytes_per_second ?? 0,
      history ? perSecond(sample.isOld, bytes(history.bytes_per_second)) : "None",
      history ? `${bytes(history.journal_bytes)} on disk` : "This world is in memory only",
    ),
  ];
  if (history?.free_bytes || history?.retain_age_s) {
    const { free_bytes: free, refuses_writes: isBad } = history;
    const [full, roomy] =
      now.replication?.role === "replica"
        ? ["Full: the leader's changes must wait", "There is room for the leader's changes"]
        : ["Full: writes are being refused", "Writes are accepted"];
    const detail = isBad ? full : roomy;
    tiles.push({ ...tile("Free on disk", free, bytes(free), detail), isBad });
  }
  if (history?.sync && history.retain_age_s) {
    const { reach_s: reach, sample_bytes_per_second: samples } = history;
    const asked = `at this rate, of the ${span(history.retain_age_s)} asked for`;
    const kept = `${bytes(history.sample_bytes)} on disk; they will reach ${span(history.sample_reach_s)}`;
    tiles.push(
      { ...tile("History reaches", reach, span(reach), asked), isBad: Boolean(history.advice) },
      tile(
        "Samples",
        samples,
        perSecond(sample.isOld, bytes(samples)),
        history.sample_bytes ? kept : "None on disk",
      ),
    );
  }
  return [...tiles, ...clusterTiles(now), ...replicationTiles(now)];
}

/** @param {string[]} names @param {string[]} [without] */
const showEntities = (names, without = []) =>
  navigate({
    view: "table",
    with: names.map(shortName).join(", "),
    without: without.map(shortName).join(", "),
    where: "",
    params: "",
    row: "",
  });

/**
 * What keeps out the entities of tables that have these components and more.
 * @param {string[]} names
 */
function othersThan(names) {
  const tables = stats.value?.tables ?? [];
  const larger = tables.filter((table) => names.every((name) => table.components.includes(name)));
  return components()
    .map(({ name }) => name)
    .filter((name) => !names.includes(name) && larger.some((t) => t.components.includes(name)));
}

/** @returns {(sample: Sample) => void} */
function addSheets() {
  const sheets = byId("sheets");
  const memory = addSheet(sheets, "Memory by component", ["Component", "Entities", "Memory"]);
  const tables = addSheet(sheets, "Tables", ["Components", "Entities", "Memory"]);
  const clientHeadings = ["Name", "Address", "Token", "Rate", "Requests", "Refused"];
  const clients = addSheet(sheets, "Clients", clientHeadings);
  const indexes = addSheet(sheets, "Indexes", ["On", "Kind", "Entries", "Memory"]);
  return (sample) => {
    const { now } = sample;
    const componentRows = now.components.map((component) => ({
      key: component.name,
      cells: [shortName(component.name), count(component.entities), bytes(component.bytes)],
      weight: component.bytes,
      open: () => showEntities([component.name]),
    }));
    memory(componentRows, componentRows.length);

    const tableRows = now.tables.map(({ components: names, ...table }) => ({
      key: names.join(),
      cells: [names.map(shortName).join(", ") || "None", count(table.entities), bytes(table.bytes)],
      weight: table.entities,
      open: () => showEntities(names, othersThan(names)),
    }));
    tables(tableRows, now.table_count);

    const clientRows = now.clients.map(
      ({ connection, name, token, address, requests, refused }) => {
        const own = (/** @type {Stats} */ given) =>
          given.clients.find((client) => client.connection === connection)?.requests;
        const weight = rate(sample, own);
        const cells = [
          name,
          address,
          token || "None",
          perSecond(!sample.before, count(weight)),
          count(requests),
          count(refused),
        ];
        return { key: String(connection), cells, weight };
      },
    );
    clients(clientRows, now.client_count);

    const indexRows = now.indexes.map(({ name, kind, ...index }) => ({
      key: `${name} ${kind}`,
      cells: [name, kind, count(index.entries), bytes(index.bytes)],
      weight: index.bytes,
    }));
    indexes(indexRows, indexRows.length);
  };
}

export function startDashboard() {
  const showTiles = keyedList(byId("tiles"), tileWidget);
  const showMembers = addMemberSheet();
  const showReplicas = addReplicaSheet();
  const showSheets = addSheets();
  const showJournal = addJournalSheets();
  /** @type {Sample | null} */
  let sample = null;
  /** @type {ReturnType<typeof figuresOf>[]} */
  let past = [];

  function draw() {
    if (!sample || currentTab() !== "server") return;
    showTiles(
      figuresOf(sample).map((tile, i) => ({
        ...tile,
        past: past.map((old) => old[i]?.value ?? 0),
      })),
    );
    showMembers(sample.now);
    showReplicas(sample.now);
    showSheets(sample);
    showJournal(sample.now.history);
  }

  // After a gap in the stream, a chart would join moments that are far apart.
  server.watch(() => {
    sample = null;
    past = [];
  });
  // A server that is not heard from has no rates.
  function forgetRates() {
    if (!sample || (status.value.state === "live" && !isSilent.value)) return;
    sample = { now: sample.now, before: null, isOld: true };
    past = [];
    draw();
  }
  status.watch(forgetRates);
  isSilent.watch(forgetRates);
  stats.watch((now) => {
    if (!now) return;
    sample = { now, before: sample && !sample.isOld ? sample.now : null };
    if (sample.before) past = [...past.slice(1 - chartLength), figuresOf(sample)];
    draw();
  });
  watchView(["view"], draw);
}
