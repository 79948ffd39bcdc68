import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import { annotate, configMap, configMapText, declare, instance, PREFIX, template } from '../../support/manifests.ts';
import { at, TI } from './fixture.ts';

const cluster = useTenon({ grants: { 'template-operator-v2': ['configmaps', 'secrets', 'services'] } });
const fields = (paths) => Object.entries(paths).map(([name, jsonPath]) => ({ name, jsonPath }));
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };
const install = (name, text, spec, parameters) =>
  cluster.apply([template(at(name), text, spec), instance(at(name), undefined, parameters)]);
const publishes = (name, outputs) =>
  eventually(async () => expect((await cluster.get(TI, at(name))).status?.outputs).toEqual(outputs));
const childText = (name, templateName, parameters = '') =>
  `---\n{apiVersion: ${PREFIX}/v2alpha1, kind: TemplateInstance, metadata: {name: "${name}"}, spec: {templateRef: {name: ${templateName}, namespace: ${HOME}}, parameters: [${parameters}] } }\n`;

describe.concurrent('outputs', () => {
  test("from, fromAll and forEach give Go's text and JSON", async () => {
    const service = { apiVersion: 'v1', kind: 'Service', name: '{.instance.name}-db' };
    const outputs = [
      {
        name: 'one',
        from: service,
        fields: fields({
          port: '{.spec.ports[0].port}',
          ports: '{.spec.ports[*].port}',
          none: "{.spec.ports[?(@.name=='x')].port}",
        }),
      },
      {
        name: 'each',
        from: service,
        forEach: '{.spec.ports}',
        keyTemplate: '{.__index}-{.name}',
        fields: fields({ number: '{.port}' }),
      },
      { name: 'all', fromAll: CONFIG_MAP, fields: fields({ data: '{.data}' }) },
      {
        name: 'nothing',
        fromAll: { ...CONFIG_MAP, namespace: '{.parameters.p}' },
        fields: fields({ absent: '{.data}' }),
      },
    ];
    const text = `${configMapText('html', 'b: "<&>", a: z')}---\n{apiVersion: v1, kind: Service, metadata: {name: modes-db}, spec: {ports: [{name: a, port: 7}, {name: b, port: 8}]}}`;
    await install('modes', text, { outputs, ...declare('p') }, { p: 'default' });
    await publishes('modes', {
      port: { 'modes-db': '7' },
      ports: { 'modes-db': '[7,8]' },
      none: { 'modes-db': '[]' },
      number: { '0-a': '7', '1-b': '8' },
      data: { [at('html')]: '{"a":"z","b":"\\u003c\\u0026\\u003e"}' },
    });
    await cluster.waitForCondition(TI, at('modes'), 'OutputsResolved');
  });

  test.for([
    ['unmatched', 'unmatched', '{.data.nope}', 'no match'],
    ['malformed', 'malformed', '{.data[}', '{.data[}'],
    ['foreign', 'someone-elses', '{.data.a}', 'not among the rendered objects'],
  ])('a failure is named and leaves the phase alone: %s', async ([name, source, jsonPath, message]) => {
    await cluster.apply(configMap(at('someone-elses'), { a: 'b' }));
    await install(name, configMapText(name), {
      outputs: [{ name: 'o', from: { ...CONFIG_MAP, name: source }, fields: fields({ f: jsonPath }) }],
    });
    expect(
      (await cluster.waitForCondition(TI, at(name), 'OutputsResolved', 'False/OutputResolutionFailed')).message,
    ).toContain(message);
    expect((await cluster.get(TI, at(name))).status.phase).toBe('Ready');
  });

  test('of a kind that cannot be watched say so', async () => {
    const fromAll = { apiVersion: 'nope.example.com/v1', kind: 'Nope' };
    await install('unwatched', configMapText('unwatched'), {
      outputs: [{ name: 'o', fromAll, fields: fields({ f: '{.a}' }) }],
    });
    await cluster.waitForCondition(TI, at('unwatched'), 'OutputsResolved', 'False/OutputsWatchFailed');
    await cluster.waitForCondition(TI, at('unwatched'));
  });

  test('stay live while frozen, from exposed parameters', async () => {
    const spec = (exposeInStatus) => ({
      sync: undefined,
      parameters: [{ name: 'p', exposeInStatus }],
      outputs: [{ name: 'o', from: { ...CONFIG_MAP, name: '{.parameters.p}' }, fields: fields({ a: '{.data.a}' }) }],
    });
    await install('live', configMapText('live', 'a: one'), spec(true), { p: 'live' });
    await publishes('live', { a: { live: 'one' } });
    const observedAt = async () => (await cluster.get(TI, at('live'))).status.outputsObservedAt;
    const first = await observedAt();
    await sleep(1100);
    await cluster.apply(instance(at('live'), undefined, { p: 'ignored' }));
    await cluster.waitForCondition(TI, at('live'));
    expect(await observedAt()).toBe(first);
    await cluster.patch('ConfigMap', at('live'), { data: { a: 'two' } });
    await publishes('live', { a: { live: 'two' } });
    expect(await observedAt()).not.toBe(first);
    await install('unexposed', configMapText('unexposed', 'a: one'), spec(false), { p: 'unexposed' });
    expect((await cluster.waitForCondition(TI, at('unexposed'), 'OutputsResolved', 'False')).message).toContain(
      'parameter "p"',
    );
  });

  test('keep their previous value when they outgrow the object', async () => {
    const text = `{{ range until 2 }}${configMapText('big-{{ . }}', 'a: {{ repeat (atoi $.parameters.size) "x" }}')}{{ end }}`;
    await install(
      'big',
      text,
      {
        ...declare('size'),
        outputs: [
          { name: 'o', fromAll: CONFIG_MAP, keyTemplate: '{.metadata.name}', fields: fields({ a: '{.data.a}' }) },
        ],
      },
      { size: '1' },
    );
    await publishes('big', { a: { 'big-0': 'x', 'big-1': 'x' } });
    await cluster.apply(instance(at('big'), undefined, { size: '800000' }));
    expect((await cluster.waitForCondition(TI, at('big'), 'OutputsResolved', 'False')).message).toContain('too large');
    await publishes('big', { a: { 'big-0': 'x', 'big-1': 'x' } });
  });
});

describe.concurrent('parents and children', () => {
  test('a child may not overwrite its parent, nor an instance itself', async () => {
    await install('self', childText('self', 'self'));
    expect((await cluster.waitForCondition(TI, at('self'), 'Applied', 'False')).message).toContain(at('self'));
    await cluster.apply(template(at('usurper'), childText('elder', 'usurper')));
    await install('elder', childText('usurper', 'usurper'));
    expect((await cluster.waitForCondition(TI, at('usurper'), 'Applied', 'False')).message).toContain(
      `${at('elder')} → ${at('usurper')} → ${at('elder')}`,
    );
  });

  test('a Template that instantiates itself without end is stopped', async () => {
    await install('loop', childText('{{ .instance.name }}x', 'loop'));
    expect((await cluster.waitForCondition(TI, at('loopxx'), 'Applied', 'False')).message).toContain('cycle');
  });
});

describe('a status that would outgrow etcd', () => {
  const from = (name) => ({ valueFrom: { configMapKeyRef: { name, key: 'text' } } });

  test('leaves out the exposed values that do not fit', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
    await cluster.apply(configMap(at('long'), { text: 'x'.repeat(60_000) }));
    const parameters = names.map((name) => ({ name, exposeInStatus: true }));
    await install('exposed', '', { parameters }, Object.fromEntries(names.map((name) => [name, from('long')])));
    await cluster.waitForCondition(TI, at('exposed'));
    const { resolvedParameters } = (await cluster.get(TI, at('exposed'))).status;
    expect(resolvedParameters.map(({ name }) => name)).toEqual(names);
    expect([resolvedParameters[0].value.length, resolvedParameters[29].value]).toEqual([60_000, undefined]);
  });

  test('counts outputs as the API server escapes them', async () => {
    const outputs = [{ name: 'o', from: { ...CONFIG_MAP, name: 'markup' }, fields: fields({ text: '{.data.text}' }) }];
    await install('markup', configMapText('markup', 'text: "{{ repeat 300000 "<" }}"'), { outputs });
    expect((await cluster.waitForCondition(TI, at('markup'), 'OutputsResolved', 'False')).message).toContain(
      'too large',
    );
  });
});

describe('a parent of many', () => {
  const COUNT = 120;
  const source = {
    valueFrom: { objectFieldRef: { ...CONFIG_MAP, namespace: 'default', name: 'fleet', jsonPath: '.data' } },
  };
  const setCount = (count, unread = '') => cluster.apply(configMap('default/fleet', { count: String(count), unread }));
  const children = () => cluster.list(TI, { labelSelector: `${PREFIX}/instance=parent` });
  const leaves = async () => (await cluster.list('ConfigMap', { labelSelector: 'leaf' })).length;
  const leafText = configMapText('{{ .instance.name }}', '', 'labels: {leaf: "yes"}');
  const tokenOf = async (kind, name) =>
    /approve-prune=(\w+)/.exec((await cluster.waitForCondition(kind, at(name), 'PruneHeld')).message)[1];
  const holdClears = (kind, name) =>
    eventually(async () => expect(await cluster.condition(kind, at(name), 'PruneHeld')).toBeUndefined());

  test('publishes every child in a handful of writes, and ignores what it never read', async () => {
    await setCount(COUNT);
    await cluster.apply(template(at('leaf'), leafText));
    const mark = cluster.mark();
    const outputs = [
      {
        name: 'o',
        fromAll: { apiVersion: `${PREFIX}/v2alpha1`, kind: TI },
        fields: fields({ ready: "{.status.conditions[?(@.type=='Ready')].status}" }),
      },
    ];
    await install(
      'parent',
      `{{ range until (atoi .parameters.fleet.count) }}${childText('child-{{ . }}', 'leaf')}{{ end }}`,
      { ...declare('fleet'), outputs },
      { fleet: source },
    );
    await publishes('parent', {
      ready: Object.fromEntries(Array.from({ length: COUNT }, (_, index) => [at(`child-${index}`), '["True"]'])),
    });
    expect(
      cluster.writesSince(mark).filter(({ name, resource }) => name === 'parent' && resource === 'templateinstances')
        .length,
    ).toBeLessThan(12);
    const quiet = await cluster.settle();
    await setCount(COUNT, 'changed');
    await cluster.settle();
    expect(cluster.writesSince(quiet)).toEqual([]);
  });

  test('a new child is made with its finalizer and record, and corrects a record that does not fit', async () => {
    const mark = await cluster.settle();
    await setCount(COUNT + 1);
    const name = `child-${COUNT}`;
    await cluster.waitForCondition(TI, at(name));
    const writes = cluster.writesSince(mark).filter((write) => write.name === name && !write.subresource);
    expect(writes.map(({ resource }) => resource)).toEqual(['templateinstances', 'configmaps']);
    await setCount(COUNT);
    await cluster.waitUntilGone('ConfigMap', at(name));

    const kind = '{{ eq .instance.name "as-secret" | ternary "Secret" "ConfigMap" }}';
    await cluster.apply(template(at('either'), `apiVersion: v1\nkind: ${kind}\nmetadata: {name: either}`));
    await install('mixed', childText('as-configmap', 'either'));
    await cluster.waitForCondition(TI, at('as-configmap'));
    await cluster.apply(template(at('mixed'), childText('as-configmap', 'either') + childText('as-secret', 'either')));
    await cluster.waitForCondition(TI, at('as-secret'));
    expect((await cluster.get(TI, at('as-secret'))).status.trackedGVKs).toEqual(['/v1/Secret']);
  });

  test('holds a list that comes back short, by the weight of its children, until it is reverted', async () => {
    await setCount(10);
    expect((await cluster.waitForCondition(TI, at('parent'), 'PruneHeld')).message).toContain('220 of 240');
    expect(await children()).toHaveLength(COUNT);
    await setCount(COUNT);
    await holdClears(TI, 'parent');
  });

  test('holds a Template edit that renders nothing, across a restart, until it is approved', async () => {
    await cluster.apply(template(at('leaf'), ''));
    const token = await tokenOf('Template', 'leaf');
    expect(await tokenOf(TI, 'child-7')).toBe(token);
    const mark = await cluster.settle();
    await cluster.operator.restart();
    await annotate(cluster, 'Template', at('leaf'), { 'tenon.dev/approve-prune': 'wrong' });
    await cluster.settle(2000);
    expect(cluster.writesSince(mark).filter(({ uri }) => !uri.includes('dryRun'))).toEqual([]);
    expect(await leaves()).toBe(COUNT);
    await annotate(cluster, 'Template', at('leaf'), { 'tenon.dev/approve-prune': token });
    await eventually(async () => expect(await leaves()).toBe(0));
    await holdClears('Template', 'leaf');
  });

  test('cascades when it is deleted, with no brake', async () => {
    await cluster.apply(template(at('leaf'), leafText));
    await cluster.waitFor('ConfigMap', at('child-0'));
    await cluster.delete(TI, at('parent'));
    await eventually(async () => expect([await children(), await leaves()]).toEqual([[], 0]), { timeout: 60_000 });
  });
});
