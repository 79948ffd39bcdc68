import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { Client } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import {
  OPERATOR_MANAGER,
  ownObject,
  type Release,
  SECRETS,
  secretValue,
  WEBHOOK_CONFIGURATIONS,
  writeSecret,
} from '../own-objects.ts';
import { hostOf, splitPem, trustedBy, webhooksOf } from './configuration.ts';

export interface ServingCertificate {
  cert: string;
  key: string;
  /** What a caBundle must hold for it. */
  roots: string[];
  expiresAt: number;
  renewAt: number;
}

export const CERTIFICATE_SECRET = 'webhook-tls';
const ISSUER_ANNOTATION = 'tenon.dev/certificate-issuer';

const HOUR_MS = 3_600_000;
const LIFETIME_MS = 365 * 24 * HOUR_MS;
/** Time for every API server to load a new caBundle. */
const SWITCH_AFTER_MS = 5000;
/** Time for every replica to switch. */
const RETIRE_AFTER_MS = 600_000;

/**
 * Keeps the Secret and the caBundles right. Every replica does, and resourceVersions settle their races. A new
 * certificate joins the old in the caBundles, is served a little later, and the old one leaves much later: at every
 * moment the API server trusts whatever any replica serves.
 */
export class Certificates {
  readonly #client: Client;
  readonly #release: Release;
  readonly #serve: (certificate: ServingCertificate) => void;
  #serving?: ServingCertificate;
  #trusted?: { cert: string; since: number };

  constructor(client: Client, release: Release, serve: (certificate: ServingCertificate) => void) {
    this.#client = client;
    this.#release = release;
    this.#serve = serve;
  }

  get serving(): ServingCertificate | undefined {
    return this.#serving;
  }

  /** Returns the milliseconds until there is more to do, if nothing changes. */
  async sync(): Promise<number> {
    // Read live and in this order, so that a caBundle is never judged against a Secret older than it.
    const configuration = await this.#client.get(WEBHOOK_CONFIGURATIONS, { name: this.#release.release });
    if (!configuration || webhooksOf(configuration).length === 0) return HOUR_MS;
    const latest = await this.#latest(configuration);

    if (this.#trusted?.cert !== latest.cert || !trusts(configuration, latest)) this.#trusted = undefined;
    const trustedMs = this.#trusted ? performance.now() - this.#trusted.since : 0;
    await this.#publish(configuration, latest, trustedMs >= RETIRE_AFTER_MS);
    this.#trusted ??= { cert: latest.cert, since: performance.now() };

    if (this.#serving?.cert !== latest.cert) {
      const mayWait = this.#serving && trusts(configuration, this.#serving);
      if (mayWait && trustedMs < SWITCH_AFTER_MS) return SWITCH_AFTER_MS - trustedMs;
      this.#serve(latest);
      this.#serving = latest;
    }
    const dueInMs = [RETIRE_AFTER_MS - trustedMs, latest.renewAt - Date.now(), HOUR_MS];
    return Math.min(...dueInMs.filter((milliseconds) => milliseconds > 0));
  }

  async #latest(configuration: KubeObject): Promise<ServingCertificate> {
    const target = ownObject(this.#release, CERTIFICATE_SECRET);
    const hosts = [...new Set(webhooksOf(configuration).map(hostOf))];
    const issuer = configuration.metadata.annotations?.[ISSUER_ANNOTATION];
    const secret = await this.#client.get(SECRETS, target);
    let certificate = readCertificate(secret, hosts);
    if (!issuer && (!certificate || Date.now() >= certificate.renewAt)) {
      const { issueCertificate } = await import('./issue.ts');
      // Backdated for an API server whose clock is behind ours.
      const issued = await issueCertificate(hosts, new Date(Date.now() - HOUR_MS), new Date(Date.now() + LIFETIME_MS));
      const values = { ...issued, 'ca.crt': issued['tls.crt'] };
      certificate = readCertificate(await writeSecret(this.#client, target, values, secret), hosts);
    }
    if (certificate) return certificate;
    const subject = `the Secret ${target.namespace}/${target.name}`;
    throw new Error(`waiting for ${issuer} to put a certificate for ${hosts.join(', ')} in ${subject}`);
  }

  async #publish(configuration: KubeObject, { roots }: ServingCertificate, retireOthers: boolean): Promise<void> {
    const changes = webhooksOf(configuration).flatMap((webhook, index) => {
      const before = trustedBy(webhook);
      const after = retireOthers ? roots : [...new Set([...before, ...roots])];
      if (after.join() === before.join()) return [];
      const value = Buffer.from(`${after.join('\n')}\n`).toString('base64');
      return [{ op: 'add', path: `/webhooks/${index}/clientConfig/caBundle`, value }];
    });
    if (changes.length === 0) return;
    const { name, resourceVersion } = configuration.metadata;
    const patch = [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }, ...changes];
    await this.#client.patch(WEBHOOK_CONFIGURATIONS, { name }, 'json', patch, { fieldManager: OPERATOR_MANAGER });
  }
}

function trusts(configuration: KubeObject, { roots }: ServingCertificate): boolean {
  return webhooksOf(configuration).some((webhook) => roots.every((root) => trustedBy(webhook).includes(root)));
}

/** Undefined unless the Secret holds a certificate for these hosts, with its key. */
function readCertificate(secret: KubeObject | undefined, hosts: string[]): ServingCertificate | undefined {
  const [cert, key] = [secretValue(secret, 'tls.crt'), secretValue(secret, 'tls.key')];
  try {
    const parsed = new X509Certificate(cert);
    if (!parsed.checkPrivateKey(createPrivateKey(key))) return undefined;
    if (!hosts.every((host) => (isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host)))) return undefined;
    const [validFrom, expiresAt] = [Date.parse(parsed.validFrom), Date.parse(parsed.validTo)];
    const roots = splitPem(secretValue(secret, 'ca.crt') || cert);
    return { cert, key, roots, expiresAt, renewAt: expiresAt - (expiresAt - validFrom) / 3 };
  } catch {
    return undefined;
  }
}
