/** What proves who we are: an Authorization header, a client certificate, both or neither. */
export interface Identity {
  authorization?: string;
  cert?: string;
  key?: string;
  /** When to load it again, in milliseconds since the epoch. */
  expiresAt: number;
}

/** How long a token or certificate file is trusted before it is read again. */
export const FILE_LIFETIME_MS = 60_000;

/** Keeps an identity until it expires or the server refuses it. Callers share one load. */
export class IdentitySource {
  readonly #load: () => Promise<Identity>;
  #identity?: Identity;
  #loading?: Promise<Identity>;

  constructor(load: () => Promise<Identity>) {
    this.#load = load;
  }

  /** The identity, if it can be used without waiting. */
  get fresh(): Identity | undefined {
    return this.#identity && Date.now() < this.#identity.expiresAt ? this.#identity : undefined;
  }

  load(): Promise<Identity> {
    return (this.#loading ??= this.#load()
      .then((identity) => (this.#identity = identity))
      .finally(() => (this.#loading = undefined)));
  }

  /** Called after a 401. Says whether there is now something else to try. */
  async replace(refused: Identity): Promise<boolean> {
    if (this.#identity === refused) this.#identity = undefined;
    const next = this.fresh ?? (await this.load());
    return next.authorization !== refused.authorization || next.cert !== refused.cert;
  }
}

export function bearer(token: string | undefined): string | undefined {
  const trimmed = token?.trim();
  if (!trimmed) return undefined;
  if (/[^\x20-\x7e]/.test(trimmed)) throw new Error('the token holds a line break or a character outside ASCII');
  return `Bearer ${trimmed}`;
}
