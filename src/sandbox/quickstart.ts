import type { ControlPlane } from './control-plane.ts';
import { packagePath } from './tenon.ts';

const INSTANCES = 'templateinstances.templates.v2.stakater.com';

export const quickstartFile = (name: string) => packagePath('examples/quickstart', name);

/** Applies the example, waits for Tenon to render it, and returns what there is to see. */
export async function runQuickstart({ kubectl }: ControlPlane): Promise<string> {
  const files = ['template.yaml', 'teams.yaml'].map((name) => `--filename=${quickstartFile(name)}`);
  await kubectl(['apply', ...files]).catch((error: Error) => {
    throw new Error(`the example was refused (--no-example starts without it):\n${error.message}`, { cause: error });
  });
  try {
    await kubectl(['wait', INSTANCES, '--all', '--all-namespaces', '--for=condition=Ready', '--timeout=30s']);
  } catch (error) {
    const messages = '{range .items[*].status.conditions[?(@.status=="False")]}{.type}: {.message}{"\\n"}{end}';
    const reasons = await kubectl(['get', INSTANCES, '--all-namespaces', `--output=jsonpath=${messages}`]);
    throw new Error(`the example did not become ready (--no-example starts without it):\n${reasons}`, { cause: error });
  }
  const columns =
    'NAMESPACE:.metadata.namespace,KIND:.kind,NAME:.metadata.name,PODS:.spec.hard.pods,CONTACT:.data.contact';
  const [instances, rendered] = await Promise.all([
    kubectl(['get', INSTANCES, '--all-namespaces']),
    kubectl([
      ...['get', 'resourcequotas,configmaps,networkpolicies', '--all-namespaces'],
      ...['--selector=templates.v2.stakater.com/instance', `--output=custom-columns=${columns}`],
    ]),
  ]);
  return [
    `Two teams each asked for the Template in ${quickstartFile('template.yaml')}:\n`,
    instances,
    'Tenon rendered:\n',
    rendered.replaceAll('<none>', '-     ').replace(/ +$/gm, ''),
  ].join('\n');
}

export const THINGS_TO_TRY = `  # Delete a rendered object, and it is back
  kubectl -n search delete configmap team-info && sleep 1 && kubectl -n search get configmap team-info

  # Change a parameter, and the quota follows
  kubectl -n payments patch templateinstance baseline --type json -p '[{"op":"replace","path":"/spec/parameters/1/value","value":"small"}]'
  kubectl -n payments get resourcequota

  # Edit the Template for every team; a mistake deletes nothing, and the instances say what is wrong
  kubectl -n platform edit template team-baseline
  kubectl -n search describe templateinstance baseline
`;
