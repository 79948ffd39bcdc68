// Writes a large value as JSON a little at a time. One structured clone of it would stall the main thread.
import { parseJson, stringifyJson } from '../../kube/json.ts';

/** About a millisecond of JSON.stringify. */
const PIECE_WEIGHT = 10_000;
const CHARACTERS_PER_WEIGHT = 32;

/** A Uint8Array in the data, which JSON cannot hold. A null stands in its place. */
export interface Binary {
  path: string[];
  value: Uint8Array;
}

/** Stops counting once past `limit`. */
export function weigh(value: unknown, limit: number): number {
  if (typeof value === 'string') return 1 + value.length / CHARACTERS_PER_WEIGHT;
  if (typeof value !== 'object' || value === null) return 1;
  // Too heavy to be written with its neighbours, so that jsonPieces reaches it.
  if (value instanceof Uint8Array) return PIECE_WEIGHT + 1;
  let weight = 1;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    weight += weigh(item, limit - weight);
    if (weight > limit) break;
  }
  return weight;
}

export function* jsonPieces(
  value: unknown,
  binaries: Binary[] = [],
  path: string[] = [],
): Generator<string, void, void> {
  if (value instanceof Uint8Array) {
    // A copy, since a Buffer may be a view of a pool that holds other secrets.
    binaries.push({ path, value: new Uint8Array(value) });
    return yield 'null';
  }
  if (typeof value !== 'object' || value === null) return yield stringifyJson(value ?? null);
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const items = Array.isArray(value) ? (value as unknown[]) : Object.values(value);
  let piece = keys ? '{' : '[';
  let pieceWeight = 0;
  let separator = '';
  for (const [index, item] of items.entries()) {
    if (keys && item === undefined) continue;
    piece += keys ? `${separator}${JSON.stringify(keys[index])}:` : separator;
    separator = ',';
    const weight = weigh(item, PIECE_WEIGHT);
    if (weight <= PIECE_WEIGHT) piece += stringifyJson(item ?? null);
    if ((pieceWeight += weight) <= PIECE_WEIGHT) continue;
    yield piece;
    if (weight > PIECE_WEIGHT) yield* jsonPieces(item, binaries, [...path, keys?.[index] ?? `${index}`]);
    piece = '';
    pieceWeight = 0;
  }
  yield piece + (keys ? '}' : ']');
}

/** A value on its way to another thread. */
export interface Packed {
  pieces: Uint8Array[];
  binaries: Binary[];
}

/** Yields wherever it may be paused. */
export function* pack(value: unknown): Generator<void, Packed> {
  const encoder = new TextEncoder();
  const packed: Packed = { pieces: [], binaries: [] };
  for (const piece of jsonPieces(value, packed.binaries)) {
    packed.pieces.push(encoder.encode(piece));
    yield;
  }
  return packed;
}

export function unpack({ pieces, binaries }: Packed): unknown {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return withValues(parseJson(pieces.map((piece) => decoder.decode(piece)).join('')), binaries);
}

/** Puts back, in place, what travelled beside the JSON. */
export function withValues(data: unknown, values: readonly { path: string[]; value: unknown }[]): unknown {
  type Holder = Record<string, unknown>;
  const root: Holder = { data };
  for (const { path, value } of values) {
    const keys = ['data', ...path];
    const last = keys.pop()!;
    keys.reduce((holder, key) => holder[key] as Holder, root)[last] = value;
  }
  return root.data;
}
