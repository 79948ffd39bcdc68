import { messageOf } from '../engine/failure.ts';
import { defaultSettings, type Settings } from '../engine/settings.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import { ownObject, type Release } from './own-objects.ts';

/** Reads the chart's ConfigMap. What it leaves out keeps its default, so an older chart's settings still load. */
export function parseSettings(configMap: KubeObject | undefined, release: Release): Settings {
  const { namespace, name } = ownObject(release, 'settings');
  const subject = `the ConfigMap ${namespace}/${name}`;
  if (!configMap) throw new Error(`${subject} does not exist: install the chart, or check --namespace and --release`);
  try {
    const stored: unknown = JSON.parse((configMap.data as Record<string, string> | undefined)?.['settings.json'] ?? '');
    return { ...(overlay(defaultSettings(namespace, release.release), stored, 'it') as Settings), ...release };
  } catch (error) {
    const advice = 'change settings with helm upgrade';
    throw new Error(`${subject} has a bad settings.json (${messageOf(error)}): ${advice}`, { cause: error });
  }
}

function typeName(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return isRecord(value) ? 'an object' : `a ${value === null ? 'null' : typeof value}`;
}

/** A string in place of `trustedNamespaces` would trust every part of it, so types are checked. */
export function overlay(defaults: unknown, stored: unknown, name: string): unknown {
  if (defaults === undefined) return stored;
  if (typeName(stored) !== typeName(defaults)) throw new Error(`${name} must be ${typeName(defaults)}`);
  if (!isRecord(defaults) || !isRecord(stored)) return stored;
  const entries = Object.entries(stored).map(([key, value]) => [key, overlay(defaults[key], value, key)]);
  return { ...defaults, ...Object.fromEntries(entries) };
}
