import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/engine/package-path.ts';

export const MAIN = packagePath('dist/cli/main.js');

/** Runs the built CLI. `input` is text, or objects to send as JSON. Without a plane's `env` it has no cluster. */
export function tenon(args, { input = '', cwd = undefined, env = {} } = {}) {
  const { PATH } = process.env;
  const options = { cwd, maxBuffer: Infinity, env: { KUBECONFIG: '/nonexistent', PATH, ...env, NO_COLOR: '1' } };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [MAIN, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout || stderr) }),
    );
    child.stdin.on('error', () => {});
    child.stdin.end(Array.isArray(input) ? JSON.stringify({ apiVersion: 'v1', kind: 'List', items: input }) : input);
  });
}

/** A folder with these files, for the length of a test. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'tenon-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const TEMPLATES = 'templates.v2.stakater.com/v2alpha1';

export const namespace = (name, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

export const template = (name, gotemplate, spec = {}, home = 'tenon-system') => ({
  apiVersion: TEMPLATES,
  kind: 'Template',
  metadata: { name, namespace: home },
  spec: { gotemplate, sync: { mode: 'revert' }, ...spec },
});

export const instance = (name, { metadata: templateRef }, parameters = undefined, home = 'tenon-system') => ({
  apiVersion: TEMPLATES,
  kind: 'TemplateInstance',
  metadata: { name, namespace: home },
  spec: { templateRef, parameters },
});

/** It selects the namespaces that have its name as a label. */
export const managed = (name, literal, data = undefined) => ({
  apiVersion: 'automation.kubensync.com/v1alpha1',
  kind: 'ManagedResource',
  metadata: { name },
  spec: { namespaceSelector: { labelSelector: { matchLabels: { [name]: 'yes' } } }, template: { literal, data } },
});

export const configMap = (name, data = '{}', metadata = '') =>
  `---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}${metadata && `, ${metadata}`}}\ndata: ${data}\n`;
