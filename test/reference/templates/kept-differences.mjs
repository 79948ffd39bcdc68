// The differences that docs/gotemplate.md lists, as far as generated templates can reach them.
import { STACK_OVERFLOW } from '../client.mjs';

const ADDRESSES = [2, 8, 10, 16].map((base) => (0xc000000000).toString(base));

const KEPT = {
  goCrashes: (_template, _ours, go) => go === STACK_OVERFLOW,
  address: (_template, ours) => ADDRESSES.some((address) => ours.toLowerCase().includes(address)),
  timeLocation: (_template, ours) => ours.includes('time.Location'),
  sliceCapacity: (_template, ours, go) => ours.endsWith('slice index out of bounds') && !ours.endsWith(go),
  copiedVersion: (template, _ours, go) => /deepCopy/i.test(template) && /semver/.test(template) && /0\.0\.0/.test(go),
  generatedMethod: (_template, _ours, go) => go.includes('&OwnerReference{'),
};

/** The name of the listed difference that explains a disagreement, if one does. */
export function keptDifference({ request, ours, go, formatted }) {
  const textOf = (answer) => answer.output ?? answer.error;
  return Object.keys(KEPT).find((name) => KEPT[name](request.template, formatted + textOf(ours), textOf(go)));
}
