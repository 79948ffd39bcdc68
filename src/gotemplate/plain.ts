// Go's formatting and parsing, for callers that hold plain JSON and ordinary strings.
import { formatV } from './fmt/print.ts';
import { encodeJson } from './json/encode.ts';
import { Budget } from './runtime/budget.ts';
import { parseBool, parseFloat } from './strconv/numbers.ts';
import { quote } from './strconv/quote.ts';
import { toBytes, toText } from './values/bytes.ts';
import { fromPlain } from './values/map.ts';

function unlimited(): Budget {
  return new Budget({
    steps: Infinity,
    depth: Infinity,
    memoryBytes: Infinity,
    outputBytes: Infinity,
    milliseconds: Infinity,
  });
}

/** Go's json.Marshal: compact, with sorted keys and `<`, `>` and `&` escaped. */
export function marshalJson(json: unknown): string {
  return toText(encodeJson(fromPlain(json), unlimited()));
}

/** Go's `%v`. */
export function formatValue(json: unknown): string {
  return toText(formatV(fromPlain(json), unlimited()));
}

/** Go's `%q`. */
export function quoteGo(text: string): string {
  return toText(quote(toBytes(text)));
}

/** Whether Go's strconv.ParseFloat accepts this. */
export function isGoFloat(text: string): boolean {
  return parseFloat(text) !== undefined;
}

/** Whether Go's strconv.ParseBool accepts this. */
export function isGoBool(text: string): boolean {
  return parseBool(text) !== undefined;
}
