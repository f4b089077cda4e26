// Moves every entity that is not Static, and prints the seconds of each pass.

import { connect } from "../../../client/typescript/dist/node.js";

const [address, passes, dt] = process.argv.slice(2);

function move(positions, velocities, step) {
  for (let x = 0; x < positions.length; x += 3) positions[x] += velocities[x] * step;
}

const world = await connect({ address, name: "node-loop" });
for (let pass = 0; pass < Number(passes); pass++) {
  const start = performance.now();
  const rows = await world.query({ components: ["Position", "Velocity"], without: ["Static"] });
  for (const chunk of rows.chunks()) {
    const numbers = (name) => chunk.column(name).array(Float32Array);
    move(numbers("Position"), numbers("Velocity"), Number(dt));
  }
  await world.set(rows, { Position: rows.column("Position") });
  world.recycle(rows);
  console.log(((performance.now() - start) / 1000).toFixed(6));
}
await world.close();
