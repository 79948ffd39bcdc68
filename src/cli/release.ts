// The settings of the Tenon that the files are for, where there is no cluster to read them from.
import { CONFIG, CONFIG_NAME } from '../apis/tenants/names.ts';
import { messageOf } from '../engine/failure.ts';
import { defaultSettings, type Settings } from '../engine/settings.ts';
import { parseYaml } from '../kube/manifests.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Subject } from '../kube/rbac.ts';
import { overlay } from '../operator/stored-settings.ts';
import { readSource } from './inputs.ts';
import { InputError } from './problem.ts';

export interface ReleaseFlags {
  release?: string;
  releaseNamespace?: string;
  trust?: string[];
  /** A file of values for Tenon's chart. */
  settings?: string;
}

export const DEFAULT_RELEASE = { release: 'tenon', namespace: 'tenon-system' };
const ACCOUNT = /^(.+)-(?:template-operator-v2|managed-resources)$/;

/** An extension binds its rights to one of Tenon's accounts, which names the release and its namespace. */
function releaseNamedIn(objects: readonly KubeObject[]): { release?: string; namespace?: string } {
  for (const { kind, subjects } of objects) {
    if (!kind.endsWith('RoleBinding') || !Array.isArray(subjects)) continue;
    for (const subject of subjects as (Partial<Subject> | null)[]) {
      const release = subject?.kind === 'ServiceAccount' && ACCOUNT.exec(subject.name ?? '')?.[1];
      if (release) return { release, namespace: subject.namespace };
    }
  }
  const config = objects.find(({ kind, metadata }) => kind === CONFIG.kind && metadata.name === CONFIG_NAME);
  return { namespace: config?.metadata.namespace };
}

export function settingsFor(objects: readonly KubeObject[], flags: ReleaseFlags): Settings {
  const named = releaseNamedIn(objects);
  const namespace = flags.releaseNamespace ?? named.namespace ?? DEFAULT_RELEASE.namespace;
  return adjusted(defaultSettings(namespace, flags.release ?? named.release ?? DEFAULT_RELEASE.release), flags);
}

export function adjusted(base: Settings, { settings: file, trust = [] }: ReleaseFlags): Settings {
  const settings = file === undefined ? base : withValues(base, file);
  return { ...settings, trustedNamespaces: [...settings.trustedNamespaces, ...trust] };
}

function withValues(base: Settings, file: string): Settings {
  const { text } = readSource(file);
  try {
    const settings = overlay(base, parseYaml(text) ?? {}, 'the file') as Settings;
    const onboarding = {
      ...settings.onboarding,
      operatorNamespace: settings.onboarding.operatorNamespace || base.namespace,
    };
    return { ...settings, onboarding, namespace: base.namespace, release: base.release };
  } catch (error) {
    throw new InputError([{ message: `these are not values for Tenon's chart: ${messageOf(error)}`, place: { file } }]);
  }
}
