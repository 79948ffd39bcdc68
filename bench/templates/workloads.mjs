import { readFileSync } from 'node:fs';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const STAGES = ['dev', 'staging', 'prod'];
const TAGS = JSON.stringify({ 'cost-centre': 'cc-1042', tier: 'gold' });

const child = {
  parameters: {
    team: 'acme',
    home: 'platform',
    spaces: JSON.stringify(STAGES.map((stage) => `acme-${stage}`)),
    admins: JSON.stringify(['acme-admins', 'alice@acme.example']),
    tags: TAGS,
  },
};

/** Each tenant has three namespaces. */
export function parentData(count) {
  const names = times(count, (index) => `tenant-${index}`);
  const tenants = names.map((name) => ({
    metadata: { name, annotations: { 'example.com/enrolled': 'true', 'example.com/tags': TAGS } },
    spec: {
      quota: 'small',
      accessControl: { owners: { groups: [`${name}-admins`], users: [`lead@${name}.example`] } },
    },
  }));
  const namespaces = names.flatMap((name) =>
    STAGES.map((stage) => ({ metadata: { name: `${name}-${stage}`, labels: { 'example.com/tenant': name, stage } } })),
  );
  return { parameters: { home: 'platform', tenants, namespaces } };
}

function service(index) {
  const image = `registry.example/shop/billing-api:1.${index}.3`;
  return {
    name: `Billing_API-${index}`,
    port: 8000 + index,
    image,
    description: `  sends the monthly invoices of region ${index} to customers `,
    script: `set -eu\nmigrate --database billing-${index} --wait\nexec serve --port ${8000 + index} --verbose`,
    labels: { team: 'payments', tier: 'backend', 'cost-centre': `cc-${index}` },
    settings: JSON.stringify({
      logging: { level: 'info', sample: 0.25 },
      retries: index % 5,
      peers: times(3, (peer) => ({ host: `peer-${peer}.example`, secure: true })),
    }),
    pod: {
      name: 'main',
      image,
      args: ['serve', '--verbose'],
      env: times(3, (variable) => ({ name: `SETTING_${variable}`, value: `${index * variable}` })),
      ports: [{ name: 'http', containerPort: 8000 + index }],
      resources: { limits: { cpu: '2' }, requests: { cpu: '250m', memory: '256Mi' } },
    },
  };
}

const services = {
  release: 'shop',
  defaults: {
    labels: { tier: 'web', 'managed-by': 'tenon', region: 'eu' },
    resources: { limits: { cpu: '1', memory: '1Gi' }, requests: { cpu: '100m' } },
  },
  services: times(50, service),
};

export const readTemplate = (name) => readFileSync(new URL(`${name}.tpl`, import.meta.url), 'utf8');

/** The data is made when a workload runs, and passes through JSON as a watch cache's objects have. */
export const WORKLOADS = [
  ['child', 'child', () => child],
  ['parent-1000', 'parent', () => parentData(1000)],
  ['parent-10000', 'parent', () => parentData(10_000)],
  ...['strings', 'regexes', 'json', 'dicts', 'to-yaml'].map((name) => [name, name, () => services]),
].map(([name, file, data]) => ({ name, template: readTemplate(file), data: () => JSON.parse(JSON.stringify(data())) }));
