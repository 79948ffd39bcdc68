import type { Discovery } from '../../kube/discovery.ts';
import type { Capabilities } from './template.ts';

/** What a chart sees of the cluster in `.Capabilities`. */
export async function capabilitiesOf(discovery: Discovery): Promise<Capabilities> {
  const [{ gitVersion }, served] = await Promise.all([discovery.serverVersion(), discovery.all()]);
  const names = served.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]);
  return { kubeVersion: gitVersion, apiVersions: [...new Set(names)].sort() };
}
