import { sequence, server, status } from "../core/connection.js";
import { byId, setNotice, setText, typed } from "../core/dom.js";
import { count } from "../core/format.js";
import { currentTab, navigate, watchView } from "../core/view.js";

function showStatus() {
  const { state, reason } = status.value;
  const labels = { connecting: "Connecting", lost: "Disconnected", locked: "Locked" };
  document.body.dataset.state = state;
  setText(byId("status"), state === "live" ? (server.value?.address ?? "") : labels[state]);
  setNotice(byId("outage"), state === "lost" ? `Trying to reconnect: ${reason}` : "");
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

  status.watch(showStatus);
  server.watch((hello) => {
    setNotice(byId("access"), hello?.replay ? "Replay" : hello?.read_only ? "Read-only" : "");
    if (hello) document.title = `${hello.address} · ecsd inspector`;
  });
  sequence.watch((now) => setText(byId("pulse"), server.value ? `sequence ${count(now)}` : ""));
  byId("show-keys").addEventListener("click", () => typed("keys", HTMLDialogElement).showModal());
}
