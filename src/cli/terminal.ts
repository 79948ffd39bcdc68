import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

const PROGRESS_AFTER_MS = 500;
const PROGRESS_EVERY_MS = 100;
export const CLEAR_SCREEN = '\x1b[2J\x1b[3J\x1b[H';

export function painterFor(stream: NodeJS.WriteStream): Paint {
  const { NO_COLOR, FORCE_COLOR = '0', TERM } = process.env;
  const isOn = !NO_COLOR && (FORCE_COLOR !== '0' || (stream.isTTY && TERM !== 'dumb'));
  return (style, text) => (isOn ? styleText(style, text, { validateStream: false }) : text);
}

/** Messages quote what tenants wrote, which must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function note(message: string): void {
  process.stderr.write(`${painterFor(process.stderr)('dim', `note: ${printable(message)}`)}\n`);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** `a, b, c and 984 more` */
export function someOf(names: readonly string[], most = 3): string {
  const more = names.length - most;
  return more > 1 ? `${names.slice(0, most).join(', ')} and ${more} more` : names.join(', ');
}

export function indent(text: string, by: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(by));
}

/** Runs `work`, with a count on standard error once it has taken long, if that is a terminal. */
export async function withProgress<T>(
  label: string,
  work: (advance: (done: number, due: number) => void) => Promise<T>,
): Promise<T> {
  let nextAt = performance.now() + PROGRESS_AFTER_MS;
  let isShown = false;
  try {
    return await work((done, due) => {
      if (performance.now() < nextAt) return;
      nextAt = performance.now() + PROGRESS_EVERY_MS;
      isShown = process.stderr.isTTY;
      if (isShown) process.stderr.write(`\r\x1b[K${label}: ${done} done, ${due} to go`);
    });
  } finally {
    if (isShown) process.stderr.write('\r\x1b[K');
  }
}
