import { StringDecoder } from 'node:string_decoder';
import { ApiError, errorFromResponse, type RequestInfo } from './errors.ts';
import { parseJson } from './json.ts';
import type { KubeObject } from './objects.ts';

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: KubeObject;
}

type WireEvent = WatchEvent | { type: 'ERROR'; object: { code?: number } };

/** Turns a watch's bytes into events. An ERROR event is thrown as an ApiError. */
export function eventReader(request: RequestInfo, onEvent: (event: WatchEvent) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let unfinished = '';
  return (chunk) => {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (!line) continue;
      const event = parseResponse(line, request) as WireEvent;
      if (event.type === 'ERROR')
        throw errorFromResponse(event.object.code ?? 500, JSON.stringify(event.object), request);
      onEvent(event);
    }
  };
}

export function parseResponse(text: string, request: RequestInfo): unknown {
  try {
    return parseJson(text);
  } catch {
    // The parser's own message would quote the text, which may be a Secret's.
    throw malformed(request);
  }
}

export function malformed(request: RequestInfo): ApiError {
  const message = "the API server's answer was cut short or malformed";
  return new ApiError(message, { status: 0, reason: 'MalformedResponse', request });
}
