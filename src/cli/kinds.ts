import type { Discovery, ServedResource } from '../kube/discovery.ts';
import { nearestName } from '../gotemplate/nearest.ts';
import { InputError } from './problem.ts';

const namesOf = ({ kind, plural, singular, shortNames }: ServedResource) => [
  kind.toLowerCase(),
  plural,
  singular,
  ...shortNames,
];

/** A kind as kubectl takes it: by any of its names, with its group if need be. `preferred` settles a tie. */
export async function findKind(
  discovery: Discovery,
  text: string,
  preferred: (resource: ServedResource) => boolean = () => true,
): Promise<ServedResource> {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const group = rest.join('.');
  const served = await discovery.all();
  const matching = served.filter(
    (resource) =>
      namesOf(resource).includes(name) &&
      [resource.group, resource.apiVersion.split('/').reverse().join('.')].some((known) =>
        `${known}.`.startsWith(group && `${group}.`),
      ),
  );
  const found = matching.find(preferred) ?? matching[0];
  if (found) return found;
  const nearest = nearestName(name, served.flatMap(namesOf));
  const advice = nearest && nearest !== name ? `Did you mean "${nearest}"?` : 'kubectl api-resources lists the kinds';
  throw new InputError([{ message: `the cluster has no kind "${text}"`, advice }]);
}
