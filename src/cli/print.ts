import { writeSync } from 'node:fs';
import { once } from '../gotemplate/lazy.ts';

/** A reader such as `head` may close the pipe once it has enough. */
function endIfClosed(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
}

/** `process.stdout`, set to end the process quietly when its reader has gone. */
export const standardOutput = once(() => process.stdout.on('error', endIfClosed));

let queued = 0;

/** Writes straight to the descriptor while it can: loading Node's streams takes a tenth of a small render. */
export async function print(text: string): Promise<void> {
  let rest = Buffer.from(text);
  try {
    // Only the stream can write UTF-8 to a Windows console.
    while (rest.length > 0 && queued === 0 && process.platform !== 'win32') rest = rest.subarray(writeSync(1, rest));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') endIfClosed(error as Error);
  }
  if (rest.length === 0) return;
  queued++;
  await new Promise((resolve) => standardOutput().write(rest, resolve));
  queued--;
}
