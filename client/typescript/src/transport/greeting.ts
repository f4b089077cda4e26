import type { Pieces } from "../protocol/bytes.js";
import { EcsdError } from "../protocol/errors.js";
import { FrameBuilder } from "../protocol/frame_builder.js";
import { inlinePosition, type Position } from "../protocol/position.js";
import { listOf, required } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Settings } from "./settings.js";

const VERSION = 1;

/** What the connection's token allows. */
export interface Rights {
  /** The token's name. It is empty on a server that has no tokens. */
  readonly token: string;
  /** Names of components. Null for all of them, or for more than a greeting has room to name. */
  readonly read: readonly string[] | null;
  readonly write: readonly string[] | null;
  /** Such as `spawn`, `despawn`, `names` and `log`. */
  readonly may: readonly string[];
}

/** What the server said of itself and of this connection. */
export interface Server {
  readonly version: string;
  /** The world's id, as 32 hexadecimal digits. */
  readonly world: string;
  readonly features: readonly string[];
  readonly readOnly: boolean;
  /** Absent from a server of release 1.0. */
  readonly rights: Rights | undefined;
  /** Absent unless it is a replica: the address of the server that it follows. */
  readonly leader: string | undefined;
  /** @internal */
  readonly frameBytes: number;
}

export interface Welcome {
  readonly server: Server;
  readonly position: Position;
  /** The numbers of log lines start again when this changes. */
  readonly logId: bigint;
}

/** The server refuses unless it holds `world`, with `position` in its history. */
export interface Claims {
  readonly id?: string;
  readonly world?: string;
  readonly position?: Position;
}

const formatId = (...halves: bigint[]) =>
  halves.map((half) => half.toString(16).padStart(16, "0")).join("");

export const randomId = ({ crypto }: Settings) =>
  formatId(...crypto.getRandomValues(new BigUint64Array(2)));

export function helloFrame({ name, token }: Settings, { id, world, position }: Claims): Pieces {
  const frame = new FrameBuilder();
  const inlineId = (digits: string) => () =>
    wire.Id.createId(frame, BigInt(`0x${digits.slice(0, 16)}`), BigInt(`0x${digits.slice(16)}`));
  const hello = frame.table(wire.Hello, {
    version: VERSION,
    name,
    token,
    id: id && inlineId(id),
    world: world && inlineId(world),
    position: inlinePosition(frame, position),
  });
  return frame.finishFrame(wire.Body.Hello, hello);
}

function readRights(table: wire.Rights): Rights {
  const listsReads = !table.readAll() && !table.readUnlisted();
  const listsWrites = !table.writeAll() && !table.writeUnlisted();
  return {
    token: table.token() ?? "",
    read: listsReads ? listOf(table.readLength(), (i) => table.read(i)) : null,
    write: listsWrites ? listOf(table.writeLength(), (i) => table.write(i)) : null,
    may: listOf(table.mayLength(), (i) => table.may(i)),
  };
}

export function readWelcome(table: wire.Welcome): Welcome {
  if (table.version() !== VERSION) {
    const versions = `protocol version ${table.version()}, and this client version ${VERSION}`;
    throw new EcsdError("unsupported_version", `the server speaks ${versions}`);
  }
  const [world, position] = [required(table.world(), "id"), required(table.position(), "position")];
  const rights = table.rights();
  return {
    position: { epoch: position.epoch(), sequence: position.sequence() },
    logId: table.logId() || position.epoch(),
    server: {
      version: table.serverVersion() ?? "",
      world: formatId(world.high(), world.low()),
      features: listOf(table.featuresLength(), (i) => table.features(i)),
      readOnly: table.readOnly(),
      rights: rights ? readRights(rights) : undefined,
      leader: table.leader() ?? undefined,
      frameBytes: Number(required(table.limits(), "limits").frameBytes()),
    },
  };
}
