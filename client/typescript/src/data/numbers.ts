import { mismatch, toInteger } from "../protocol/checks.js";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

export interface ArrayClass<A extends TypedArray = TypedArray> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): A;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

export type NumberKind =
  | `${"int" | "uint"}${8 | 16 | 32 | 64}` // Those of 64 bits are read as bigint.
  | `float${32 | 64}`;

interface NumberCodec {
  readonly array: ArrayClass;
  read(view: DataView, at: number): number | bigint;
  /** Refuses what the type cannot hold. */
  write(view: DataView, at: number, value: unknown, place: string): void;
}

function small(array: ArrayClass, name: `${"Int" | "Uint"}${8 | 16 | 32}`): NumberCodec {
  const count = 256 ** array.BYTES_PER_ELEMENT;
  const least = name.startsWith("Int") ? -count / 2 : 0;
  const [get, set] = [`get${name}`, `set${name}`] as const;
  return {
    array,
    read: (view, at) => view[get](at, true),
    write(view, at, value, place) {
      const number = typeof value === "bigint" ? Number(value) : value;
      view[set](at, toInteger(number, place, least, least + count - 1), true);
    },
  };
}

function big(array: ArrayClass, name: "BigInt64" | "BigUint64"): NumberCodec {
  const least = name === "BigInt64" ? -(2n ** 63n) : 0n;
  const most = least + 2n ** 64n - 1n;
  const [get, set] = [`get${name}`, `set${name}`] as const;
  return {
    array,
    read: (view, at) => view[get](at, true),
    write(view, at, value, place) {
      // A larger number may have been rounded already.
      const number = Number.isSafeInteger(value) ? BigInt(value as number) : value;
      if (typeof number !== "bigint" || number < least || number > most) {
        throw mismatch(place, `a bigint from ${least} to ${most}, or a safe integer`, value);
      }
      view[set](at, number, true);
    },
  };
}

function float(array: ArrayClass, name: "Float32" | "Float64"): NumberCodec {
  const [get, set] = [`get${name}`, `set${name}`] as const;
  return {
    array,
    read: (view, at) => view[get](at, true),
    write(view, at, value, place) {
      if (typeof value !== "number") throw mismatch(place, "a number", value);
      view[set](at, value, true);
      if (Number.isFinite(value) && !Number.isFinite(view[get](at, true))) {
        throw mismatch(place, "a number that fits a float", value);
      }
    },
  };
}

export const NUMBERS: Readonly<Record<NumberKind, NumberCodec>> = {
  int8: small(Int8Array, "Int8"),
  uint8: small(Uint8Array, "Uint8"),
  int16: small(Int16Array, "Int16"),
  uint16: small(Uint16Array, "Uint16"),
  int32: small(Int32Array, "Int32"),
  uint32: small(Uint32Array, "Uint32"),
  int64: big(BigInt64Array, "BigInt64"),
  uint64: big(BigUint64Array, "BigUint64"),
  float32: float(Float32Array, "Float32"),
  float64: float(Float64Array, "Float64"),
};

/** Undefined unless it is a typed array. One from another frame or realm counts too. */
export function kindOfArray(value: unknown): NumberKind | undefined {
  if (!ArrayBuffer.isView(value)) return undefined;
  const name = (value as TypedArray)[Symbol.toStringTag];
  return (Object.keys(NUMBERS) as NumberKind[]).find((kind) => NUMBERS[kind].array.name === name);
}

export function isTypedArray(value: unknown): value is TypedArray {
  return kindOfArray(value) !== undefined;
}

export function viewAs<A extends TypedArray>(type: ArrayClass<A>, bytes: Uint8Array): A {
  return new type(bytes.buffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT);
}
