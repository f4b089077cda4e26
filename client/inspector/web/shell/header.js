import { isSilent, may, sequence, server, stats, status } from "../core/connection.js";
import { byId, setNotice, setText, typed } from "../core/dom.js";
import { count } from "../core/format.js";
import { adjust, currentTab, navigate, showsWorld, watchView } from "../core/view.js";
import { hindranceOf } from "../server/replication.js";

function trouble() {
  const cluster = stats.value?.cluster;
  if (cluster?.problem) return `The cluster needs attention: ${cluster.problem}`;
  const hindrance = hindranceOf(stats.value?.replication);
  return (
    hindrance && `This replica is not following its leader, so it may be out of date: ${hindrance}`
  );
}

/** @param {import("../core/types.js").Hello | null} hello */
function accessOf(hello) {
  if (hello?.leader) return `Replica of ${hello.leader}`;
  return hello?.replay ? "Replay" : hello?.read_only ? "Read-only" : "";
}

function showStatus() {
  const state = isSilent.value ? "silent" : status.value.state;
  const [label, outage] = {
    connecting: ["Connecting", ""],
    live: [server.value?.address ?? "", trouble()],
    silent: ["Not answering", "The server does not answer, so this may be out of date."],
    lost: ["Disconnected", `Trying to reconnect: ${status.value.reason}`],
    locked: ["Locked", ""],
  }[state];
  document.body.dataset.state = state;
  setText(byId("status"), label);
  setNotice(byId("outage"), outage);
}

export function startHeader() {
  const tabs = [...byId("tabs").querySelectorAll("button")];
  for (const tab of tabs) {
    tab.addEventListener("click", () => navigate({ view: tab.value === "world" ? "" : tab.value }));
  }
  watchView(["view"], () => {
    const shown = currentTab();
    for (const tab of tabs) tab.ariaCurrent = tab.value === shown ? "page" : null;
    for (const id of ["log", "server"]) byId(id).hidden = id !== shown;
    byId("world").hidden = shown === "log" || shown === "server";
    byId("plot").hidden = shown === "table";
    byId("table").hidden = shown === "plot";
  });

  const keepToAllowedTabs = () => {
    const isLimited = server.value !== null && !may("log");
    for (const tab of tabs) tab.hidden = isLimited && ["log", "server"].includes(tab.value);
    if (isLimited && !showsWorld()) adjust({ view: "" });
  };
  server.watch(keepToAllowedTabs);
  watchView(["view"], keepToAllowedTabs);

  status.watch(showStatus);
  isSilent.watch(showStatus);
  stats.watch(showStatus);
  server.watch((hello) => {
    setNotice(byId("access"), accessOf(hello));
    if (hello) document.title = `${hello.address} · ecsd inspector`;
  });
  sequence.watch((now) => setText(byId("pulse"), server.value ? `sequence ${count(now)}` : ""));
  byId("show-keys").addEventListener("click", () => typed("keys", HTMLDialogElement).showModal());
}
