import type { Handle } from "ecsd";

import type { Known, Realm } from "./realm.js";

type Pen = CanvasRenderingContext2D;
type Place = Realm["Position"];

/** The share of the map's height that sight takes up. */
const FILL = 0.96;
const GRID_METRES = 25;
const COLOURS = {
  ground: "#1b2a2a",
  grid: "#263a39",
  me: "#ffd166",
  player: "#6cb6ff",
  monster: "#9d7b76",
  hunter: "#ff6b63",
  health: "#7ddc8c",
};

/** Draws the map from above, with one player in the middle. */
export function draw(canvas: HTMLCanvasElement, me: Handle, known: Known, sight: number): void {
  const pen = canvas.getContext("2d")!;
  pen.reset();
  const centre = known.get(me)?.Position;
  if (!centre) return;
  const scale = (FILL * canvas.height) / (2 * sight);
  const onMap = ({ x, z }: Place) => [(x - centre.x) * scale, (z - centre.z) * scale] as const;
  pen.translate(canvas.width / 2, canvas.height / 2);
  drawGround(pen, centre, sight, scale);

  pen.font = "600 28px system-ui";
  pen.textAlign = "center";
  pen.lineWidth = 2;
  for (const [handle, { Position, Health, Target, Player, Label }] of known) {
    const [x, y] = onMap(Position!);
    const prey = Target?.entity && known.get(Target.entity)?.Position;
    const kind = handle === me ? "me" : Player ? "player" : Target?.entity ? "hunter" : "monster";
    pen.fillStyle = COLOURS[kind];
    if (prey) drawLine(pen, [x, y], onMap(prey), `${COLOURS.hunter}55`);
    drawDisc(pen, x, y, Player ? 14 : 9);
    if (Label) pen.fillText(Label, x, y - 26);
    if (Health && Health.hp < Health.max) {
      pen.fillStyle = COLOURS.health;
      pen.fillRect(x - 20, y + 20, (40 * Health.hp) / Health.max, 5);
    }
  }
}

function drawGround(pen: Pen, centre: Place, sight: number, scale: number): void {
  const radius = sight * scale;
  pen.save();
  pen.fillStyle = COLOURS.ground;
  drawDisc(pen, 0, 0, radius);
  pen.clip();
  pen.fillStyle = COLOURS.grid;
  for (let step = -sight; step <= sight + GRID_METRES; step += GRID_METRES) {
    const line = (at: number) => (Math.floor((at + step) / GRID_METRES) * GRID_METRES - at) * scale;
    pen.fillRect(line(centre.x), -radius, 2, 2 * radius);
    pen.fillRect(-radius, line(centre.z), 2 * radius, 2);
  }
  pen.restore();
}

function drawDisc(pen: Pen, x: number, y: number, radius: number): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawLine(pen: Pen, from: readonly number[], to: readonly number[], colour: string): void {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0], to[1]);
  pen.stroke();
}
