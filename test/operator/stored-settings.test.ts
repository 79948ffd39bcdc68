import { expect, test } from 'vitest';
import { defaultSettings } from '../../src/engine/settings.ts';
import { parseSettings } from '../../src/operator/stored-settings.ts';

const release = { namespace: 'ops', release: 'tenon' };
const parse = (text) => parseSettings({ data: { 'settings.json': text } }, release);

test('what is left out keeps its default, and the release cannot be overridden', () => {
  const settings = parse('{"brake": {"objects": 5}, "renderLimits": {"steps": 9}, "namespace": "default"}');
  const changes = { brake: { objects: 5, fraction: 0.5 }, renderLimits: { steps: 9 } };
  expect(settings).toEqual({ ...defaultSettings('ops', 'tenon'), ...changes });
});

test.each([
  ['{"trustedNamespaces": "a"}', 'trustedNamespaces must be a list'],
  ['{"impersonation": {"enabled": "false"}}', 'enabled must be a boolean'],
  ['null', 'it must be an object'],
  ['{', 'the ConfigMap ops/tenon-settings has a bad settings.json'],
])('%s is refused', (text, message) => expect(() => parse(text)).toThrow(message));

test('a missing ConfigMap names the fix', () => {
  expect(() => parseSettings(undefined, release)).toThrow('install the chart, or check --namespace and --release');
});
