// One player's view, from three watches. The server works each out, and sends only the changes.

import { connect, type Handle, type Watch } from "ecsd";

import { draw } from "./draw.js";
import type { Known, Realm } from "./realm.js";

const canvas = document.querySelector("canvas")!;
const slider = document.querySelector("input")!;
const element = (id: string) => document.getElementById(id)!;

// They are after the #, which a browser sends to no server.
const settings = new URLSearchParams(location.hash.slice(1));
const me = settings.get("me") as Handle;

/** Keeps a copy of a watch's entities, and shows it after each change. */
async function follow(watch: Watch<Realm>, show: (known: Known, ranking: Handle[]) => void) {
  const known: Known = new Map();
  for await (const { reset, removed, added, changed, ranking } of watch) {
    if (reset) known.clear();
    for (const handle of removed.handles) known.delete(handle);
    for (const { handle, components } of added) known.set(handle, components);
    for (const { handle, components } of changed) Object.assign(known.get(handle)!, components);
    show(known, [...(ranking ?? [])]);
    // Until the next update is taken, the server merges changes. So a hidden tab costs nothing.
    await new Promise(requestAnimationFrame);
  }
}

function showSight(known: Known): void {
  draw(canvas, me, known, slider.valueAsNumber);
  const { Label: name, Health: health } = known.get(me) ?? {};
  element("name").textContent = name ?? "Away";
  element("health").setAttribute("value", String(health ? health.hp / health.max : 0));
  element("status").textContent = `${known.size} in sight`;
}

function row(label = "", value = "", style = ""): HTMLElement {
  const item = Object.assign(document.createElement("li"), { className: style });
  item.append(label, Object.assign(document.createElement("b"), { textContent: value }));
  return item;
}

function showPack(known: Known, ranking: Handle[]): void {
  const rows = ranking.map((handle) => {
    const { Label: label, Item: item } = known.get(handle)!;
    return row(label, String(item?.price), item?.rarity);
  });
  element("pack").replaceChildren(...rows);
}

function showLeaders(known: Known, ranking: Handle[]): void {
  const rows = ranking.map((handle) => {
    const { Label: label, Score: score } = known.get(handle)!;
    return row(label, String(score?.xp), handle === me ? "me" : "");
  });
  element("leaders").replaceChildren(...rows);
}

function report(error: unknown): void {
  element("status").textContent = String(error);
}

async function play(): Promise<void> {
  const world = await connect<Realm>({
    address: settings.get("server") ?? undefined,
    token: settings.get("token") ?? undefined,
    name: "page",
    reconnectTimeoutMs: Infinity,
  });
  const params = () => ({ me, sight: slider.valueAsNumber });
  const sight = await world.watch({
    components: ["Position"],
    optional: ["Health", "Target", "Player", "Label"],
    where: "distance(Position, $me->Position) < $sight",
    params: params(),
  });
  const pack = await world.watch({
    components: ["Item", "Label"],
    where: "under(Inside.parent, $me)",
    params: { me },
    orderBy: "Item.price desc",
    limit: 6,
  });
  const leaders = await world.watch({
    components: ["Score", "Label"],
    orderBy: "Score.xp desc",
    limit: 6,
  });

  slider.disabled = false;
  slider.oninput = () => {
    element("reach").textContent = `${slider.value} m`;
    sight.setParams(params()).catch(report);
  };
  await Promise.all([
    follow(sight, showSight),
    follow(pack, showPack),
    follow(leaders, showLeaders),
  ]);
}

play().catch(report);
