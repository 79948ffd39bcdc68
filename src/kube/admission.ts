import type { KubeObject } from './objects.ts';

/** The `request` of an admission.k8s.io/v1 AdmissionReview. */
export interface AdmissionRequest {
  uid: string;
  operation: 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';
  resource: { group: string; version: string; resource: string };
  /** Absent when a collection is deleted: read the object's own. */
  name?: string;
  namespace?: string;
  userInfo: { username: string; groups?: string[] };
  object: KubeObject | null;
  oldObject: KubeObject | null;
  dryRun?: boolean;
}

/** Resolves to the reason for a denial, or to undefined to allow. */
export type AdmissionRoute = (request: AdmissionRequest) => Promise<string | undefined>;
