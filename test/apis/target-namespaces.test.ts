import { expect, test } from 'vitest';
import { checkPermitted } from '../../src/apis/templates/trust.ts';
import { defaultSettings } from '../../src/engine/settings.ts';

test('an instance is judged by its live namespace while the cache has not seen that yet', async () => {
  const targetNamespaces = { selector: { matchLabels: { team: 'yes' } } };
  const template = { metadata: { namespace: 'ops', name: 'base' }, spec: { targetNamespaces } };
  const check = (labels) => {
    const reader = { get: async ({ name }, { live }) => (live ? { metadata: { name, labels } } : undefined) };
    return checkPermitted({ metadata: { namespace: 'new' } }, template, reader, defaultSettings('ops', 'tenon'));
  };
  await expect(check({ team: 'yes' })).resolves.toBeUndefined();
  await expect(check({})).rejects.toThrow('is not permitted');
});
