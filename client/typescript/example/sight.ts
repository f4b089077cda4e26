// Follows what the player "hero" can see. The server works that out, and sends only the changes.

import { connect, type Handle } from "ecsd";

import { draw, type Realm, type Seen } from "./draw.js";

const canvas = document.querySelector("canvas")!;
const slider = document.querySelector("input")!;
const reach = document.querySelector("output")!;
const status = document.querySelector("p")!;

const params = () => ({ me: "hero", sight: slider.valueAsNumber });

function report(error: unknown): void {
  status.textContent = String(error);
}

async function follow(): Promise<void> {
  // They are after the #, which a browser sends to no server.
  const settings = new URLSearchParams(location.hash.slice(1));
  const world = await connect<Realm>({
    address: settings.get("server") ?? undefined,
    token: settings.get("token") ?? undefined,
    name: "sight",
    reconnectTimeoutMs: Infinity,
  });
  const hero = await world.get("hero");
  const watch = await world.watch({
    components: ["Position"],
    optional: ["Health", "Player", "Label"],
    where: "distance(Position, $me->Position) < $sight",
    params: params(),
  });
  slider.disabled = false;
  slider.oninput = () => {
    reach.value = `${slider.value} m`;
    watch.setParams(params()).catch(report);
  };

  const seen = new Map<Handle, Seen>();
  for await (const { reset, removed, added, changed } of watch) {
    if (reset) seen.clear();
    for (const handle of removed.handles) seen.delete(handle);
    for (const { handle, components } of added) seen.set(handle, components);
    for (const { handle, components } of changed) Object.assign(seen.get(handle)!, components);

    draw(canvas, seen.get(hero.handle), seen.values(), slider.valueAsNumber);
    status.textContent = `${seen.size} in sight`;
    // Until the next update is taken, the server merges changes. So a hidden tab costs nothing.
    await new Promise(requestAnimationFrame);
  }
}

follow().catch(report);
