import { copyOf } from '../../kube/objects.ts';
import { isLabelValue } from '../../kube/selectors.ts';
import type { Config } from './config.ts';
import { slugOf } from './members.ts';
import type { Member } from './membership.ts';
import { QUOTA_LABEL, TENANT_ANNOTATION, TENANT_LABEL } from './names.ts';
import type { Metadata, Tenant } from './schema.ts';

const USER_PLACEHOLDER = '{{ TENANT.USERNAME }}';

/** What the Tenant and the IntegrationConfig say of a namespace; without `member`, of any new one. */
export function metadataOf(tenant: Tenant, config: Config, member?: Member): Required<Metadata> {
  const own = tenant.spec?.namespaces?.metadata;
  const shared = config.spec.metadata;
  const user = member?.sandboxOf;
  const specific = (own?.specific ?? []).filter(({ namespaces }) => member && namespaces?.includes(member.name));
  const lowestFirst = [
    shared?.namespaces,
    personalised(shared?.sandboxes, user),
    own?.common,
    personalised(own?.sandbox, user),
    ...specific,
    {
      labels: { [TENANT_LABEL]: tenant.metadata.name, [QUOTA_LABEL]: asLabelValue(tenant.spec?.quota ?? '') },
      annotations: { [TENANT_ANNOTATION]: tenant.metadata.name },
    },
  ];
  const merged = (field: keyof Metadata) =>
    lowestFirst.reduce<Record<string, string>>((all, layer) => (layer?.[field] ? copyOf(all, layer[field]) : all), {});
  return { labels: merged('labels'), annotations: merged('annotations') };
}

function personalised(layer: Metadata | undefined, user: string | undefined): Metadata | undefined {
  if (!layer || user === undefined) return undefined;
  const fill = (value: string, name: string) => value.split(USER_PLACEHOLDER).join(name);
  const map = (values: Record<string, string> | undefined, change: (value: string) => string) =>
    Object.fromEntries(Object.entries(values ?? {}).map(([key, value]) => [key, change(value)]));
  // A label cannot hold an e-mail address.
  const fillLabel = (value: string) =>
    isLabelValue(fill(value, user)) ? fill(value, user) : asLabelValue(fill(value, slugOf(user)));
  return {
    labels: map(layer.labels, (value) => (value.includes(USER_PLACEHOLDER) ? fillLabel(value) : value)),
    annotations: map(layer.annotations, (value) => fill(value, user)),
  };
}

function asLabelValue(text: string): string {
  return text.slice(0, 63).replace(/[-_.]+$/, '');
}
