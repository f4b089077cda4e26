// Reads the whole world again and again. For each pass it prints the seconds, the number of
// entities, and the sum of their values' 32-bit words.

import { connect } from "../../../client/typescript/dist/node.js";

const [address, passes] = process.argv.slice(2);
const components = ["Position", "Velocity"];

function sumOfWords(rows) {
  let sum = 0;
  for (const chunk of rows.chunks()) {
    for (const name of components) {
      const { buffer, byteOffset, length } = chunk.column(name).array(Float32Array);
      const words = new Uint32Array(buffer, byteOffset, length);
      for (let index = 0; index < length; index++) sum = (sum + words[index]) | 0;
    }
  }
  return sum >>> 0;
}

const world = await connect({ address, name: "node-read" });
for (let pass = 0; pass < Number(passes); pass++) {
  const start = performance.now();
  const rows = await world.query({ components });
  const seconds = (performance.now() - start) / 1000;
  console.log(seconds.toFixed(6), rows.length, sumOfWords(rows));
}
await world.close();
