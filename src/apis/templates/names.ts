import { digest } from '../../engine/digest.ts';

const PREFIX = 'templates.v2.stakater.com';

export const TEMPLATE = { apiVersion: `${PREFIX}/v2alpha1`, kind: 'Template' };
export const INSTANCE = { apiVersion: `${PREFIX}/v2alpha1`, kind: 'TemplateInstance' };

export const Label = {
  instance: `${PREFIX}/instance`,
  name: `${PREFIX}/instance-name`,
  namespace: `${PREFIX}/instance-namespace`,
  uid: `${PREFIX}/instance-uid`,
};

export const Annotation = {
  instanceRef: `${PREFIX}/instance-ref`,
  deletionPolicy: `${PREFIX}/deletion-policy`,
  helmPolicy: 'helm.sh/resource-policy',
};

export const Finalizer = {
  template: `${PREFIX}/finalizer`,
  instance: `${PREFIX}/template-instance`,
  /** template-operator-v2 put this on rendered objects. Tenon only removes it. */
  resource: `${PREFIX}/template-instance-resource`,
};

const LONGEST_LABEL = 63;

/** A name too long for a label is cut, and ends in a hash of the whole. */
export function labelValue(name: string): string {
  return name.length <= LONGEST_LABEL ? name : `${name.slice(0, LONGEST_LABEL - 9)}-${digest(name).slice(0, 8)}`;
}
