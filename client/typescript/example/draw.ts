/** The components of samples/realm.fbs that the page uses. */
export interface Realm {
  Position: { x: number; y: number; z: number };
  Health: { hp: number; max: number };
  Player: true;
  Label: string;
}

export type Seen = Pick<Realm, "Position"> & Partial<Realm>;

/** From one side of the map to the other. */
const METRES = 310;
const GRID_METRES = 25;
const COLOURS = { ground: "#1c2733", grid: "#2b3947", hero: "#ffd166", player: "#6cb6ff" };
const MONSTER = "#ef6f6c";
const HEALTH = "#7ddc8c";

/** Draws the map from above, with the hero in the middle. */
export function draw(
  canvas: HTMLCanvasElement,
  hero: Seen | undefined,
  entities: Iterable<Seen>,
  sight: number,
): void {
  const pen = canvas.getContext("2d")!;
  pen.reset();
  if (!hero) return;
  const centre = hero.Position;
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(canvas.width / METRES, canvas.height / METRES);
  pen.translate(-centre.x, -centre.z);
  drawGround(pen, centre, sight);

  pen.font = "7px system-ui";
  pen.textAlign = "center";
  for (const entity of entities) {
    const { Position: at, Health: health, Player: isPlayer, Label: label } = entity;
    pen.fillStyle = entity === hero ? COLOURS.hero : isPlayer ? COLOURS.player : MONSTER;
    pen.beginPath();
    pen.arc(at.x, at.z, isPlayer ? 3 : 2, 0, 2 * Math.PI);
    pen.fill();
    if (label) pen.fillText(label, at.x, at.z - 5);
    if (health && health.hp < health.max) {
      pen.fillStyle = HEALTH;
      pen.fillRect(at.x - 4, at.z + 3, (8 * health.hp) / health.max, 1);
    }
  }
}

function drawGround(pen: CanvasRenderingContext2D, { x, z }: Realm["Position"], sight: number) {
  pen.save();
  pen.arc(x, z, sight, 0, 2 * Math.PI);
  pen.fillStyle = COLOURS.ground;
  pen.fill();
  pen.clip();
  pen.fillStyle = COLOURS.grid;
  for (let step = -sight; step <= sight + GRID_METRES; step += GRID_METRES) {
    const snap = (value: number) => Math.floor((value + step) / GRID_METRES) * GRID_METRES;
    pen.fillRect(snap(x), z - sight, 0.4, 2 * sight);
    pen.fillRect(x - sight, snap(z), 2 * sight, 0.4);
  }
  pen.restore();
}
