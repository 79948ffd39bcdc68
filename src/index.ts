export { ManifestError, parseManifests } from './kube/manifests.ts';
export { compileJsonPath, JsonPathError, type JsonPath } from './kube/jsonpath.ts';
