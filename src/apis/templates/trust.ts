import { Failure } from '../../engine/failure.ts';
import type { Authority, Reader } from '../../engine/reader.ts';
import { accountOf, isTrusted, serviceAccountUser, type Settings } from '../../engine/settings.ts';
import { listFilter } from '../../engine/listing.ts';
import type { Template, TemplateInstance } from './schema.ts';

export interface Rights {
  reads: Authority;
  writes: Authority;
  untrusted: boolean;
  /** A tenant's values meet trusted text, so they must stay text. */
  guarded: boolean;
}

const nameOf = ({ metadata }: Template) => `${metadata.namespace}/${metadata.name}`;

/** Rejects unless the Template's `targetNamespaces` and the trust rules let the instance use it. */
export async function checkPermitted(
  instance: TemplateInstance,
  template: Template,
  reader: Reader,
  settings: Settings,
): Promise<void> {
  const namespace = instance.metadata.namespace!;
  if (!(await permits(template, namespace, reader))) {
    const message = `Namespace ${namespace} is not permitted to instantiate Template ${nameOf(template)}. Check Template's targetNamespaces configuration`;
    throw new Failure('NamespaceNotPermitted', message);
  }
  if (isTrusted(settings, namespace) && !isTrusted(settings, template.metadata.namespace)) {
    const rule = `An instance in the trusted namespace ${namespace} may not use Template ${nameOf(template)}, whose namespace is not trusted`;
    const advice = `Move the Template, or have an administrator add ${template.metadata.namespace} to the chart's trustedNamespaces`;
    throw new Failure('NamespaceNotPermitted', `${rule}: its author would gain the operator's rights. ${advice}`);
  }
}

async function permits({ metadata, spec }: Template, name: string, reader: Reader): Promise<boolean> {
  const { explicit, selector } = spec.targetNamespaces ?? {};
  const allowed = explicit?.allow?.literal ?? [];
  const denied = explicit?.deny?.literal ?? [];
  if (allowed.includes('*')) return true;
  if (denied.includes(name) || denied.includes('*')) return false;
  if (name === metadata.namespace || allowed.includes(name) || (explicit && !explicit.allow)) return true;
  if (!selector) return false;
  const ref = { apiVersion: 'v1', kind: 'Namespace', name };
  // An instance can arrive before the cache has heard of its new namespace.
  const namespace = (await reader.get(ref, { wake: 'spec' })) ?? (await reader.get(ref, { live: true }));
  return namespace !== undefined && listFilter({ selector })(namespace);
}

/** The trust table. */
export async function rightsOf(
  instance: TemplateInstance,
  template: Template,
  reader: Reader,
  settings: Settings,
): Promise<Rights> {
  const untrusted = !isTrusted(settings, instance.metadata.namespace);
  const trustedTemplate = isTrusted(settings, template.metadata.namespace);
  const own: Authority = {
    account: accountOf(settings, 'templates'),
    namespace: untrusted ? instance.metadata.namespace : undefined,
    editKindsOnly: !trustedTemplate,
  };
  const delegate = await delegateOf(instance, reader, settings);
  return {
    reads: delegate ?? own,
    writes: trustedTemplate ? own : (delegate ?? own),
    untrusted,
    guarded: untrusted && trustedTemplate,
  };
}

async function delegateOf(
  { metadata, spec }: TemplateInstance,
  reader: Reader,
  settings: Settings,
): Promise<Authority | undefined> {
  const name = spec.serviceAccountRef?.name;
  const namespace = metadata.namespace!;
  if (name === undefined) return undefined;
  if (!settings.impersonation.enabled) {
    const advice = "An administrator allows it with the chart's impersonation.enabled";
    throw new Failure(
      'ImpersonationNotPermitted',
      `serviceAccountRef needs Tenon to impersonate ServiceAccounts, which is off. ${advice}`,
    );
  }
  if (!(await reader.as({}).get({ apiVersion: 'v1', kind: 'ServiceAccount', namespace, name }, { wake: 'spec' }))) {
    throw new Failure(
      'ServiceAccountNotFound',
      `ServiceAccount ${namespace}/${name} not found. Create it, or correct serviceAccountRef`,
    );
  }
  return { account: serviceAccountUser(namespace, name) };
}

/** The reach of an instance over what it has rendered, when there may be no Template to ask. */
export function recordedAuthority(
  { metadata }: TemplateInstance,
  settings: Settings,
  recorded: string | undefined,
): Authority {
  // The instance's author can edit the record, so it is believed only of an account that they could name anyway.
  const isOwnAccount =
    settings.impersonation.enabled && recorded?.startsWith(serviceAccountUser(metadata.namespace!, ''));
  if (isOwnAccount) return { account: recorded };
  return {
    account: accountOf(settings, 'templates'),
    namespace: isTrusted(settings, metadata.namespace) ? undefined : metadata.namespace,
  };
}

/** An untrusted Template must not make the operator call any address that its author likes. */
export function checkRepository(template: Template, settings: Settings): void {
  if (isTrusted(settings, template.metadata.namespace)) return;
  const { url, name } = template.spec.helm!.chart.repository;
  const withSlash = (text: string) => `${text.replace(/\/+$/, '')}/`;
  const address = `${withSlash(url)}${name}/`;
  const listed = settings.templates.helmRepositories.some((prefix) => address.startsWith(withSlash(prefix)));
  if (listed && !/\.\.|[%\\?#\s]/.test(address)) return;
  const advice = "An administrator lists it in the chart's templates.helmRepositories";
  throw new Failure(
    'RepositoryNotPermitted',
    `a Template outside the trusted namespaces may not pull from ${url}. ${advice}`,
  );
}
