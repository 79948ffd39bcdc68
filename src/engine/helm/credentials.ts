import { isRecord } from '../../kube/objects.ts';
import { ChartError } from '../render/contract.ts';

type SecretData = Record<string, string>;

const DOCKER_HUB = /^((index|registry-1)\.)?docker\.io$/;
const DOCKER_HUB_KEY = 'https://index.docker.io/v1/';

/** The login for an HTTP repository. */
export function basicLogin(secret: SecretData): { username: string; password: string } {
  const login = loginIn(secret);
  if (login) return login;
  throw new ChartError(
    'pull',
    'the auth Secret needs the keys username and password, or token, or for an OCI registry .dockerconfigjson',
  );
}

/** The content of Helm's registry configuration. */
export function registryConfig(host: string, secret?: SecretData): { auths: Record<string, unknown> } {
  if (!secret) return { auths: {} };
  const dockerConfig = secret['.dockerconfigjson'];
  if (dockerConfig !== undefined && !loginIn(secret)) return { auths: dockerAuths(dockerConfig) };
  const { username, password } = basicLogin(secret);
  const auth = Buffer.from(`${username}:${password}`).toString('base64');
  return { auths: { [DOCKER_HUB.test(host) ? DOCKER_HUB_KEY : host]: { auth } } };
}

function loginIn({ username, password, token }: SecretData) {
  if (username && password) return { username, password };
  // Registries that issue tokens take them as the password, with any name.
  return token ? { username: username || 'token', password: token } : undefined;
}

/** Takes `auths` alone: `credsStore` and `credHelpers` name programs for Helm to run. */
function dockerAuths(text: string): Record<string, unknown> {
  let config: unknown;
  try {
    config = JSON.parse(text);
  } catch {
    // The parser's message would quote the Secret.
  }
  if (!isRecord(config) || !isRecord(config.auths)) {
    throw new ChartError('pull', `the auth Secret's .dockerconfigjson is not JSON with an "auths" object`);
  }
  return Object.fromEntries(
    Object.entries(config.auths).map(([registry, entry]) => {
      const { auth, username, password, identitytoken, registrytoken } = isRecord(entry) ? entry : {};
      const pair = typeof username === 'string' && typeof password === 'string' ? `${username}:${password}` : '';
      const encoded = typeof auth === 'string' && auth ? auth : Buffer.from(pair).toString('base64');
      // Helm would quote a malformed login in its error.
      if (encoded && !Buffer.from(encoded, 'base64').includes(':')) {
        throw new ChartError('pull', `an "auth" in the auth Secret's .dockerconfigjson is not base64 of user:password`);
      }
      return [registry, { auth: encoded, identitytoken, registrytoken }];
    }),
  );
}
