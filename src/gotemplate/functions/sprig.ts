import { caseFunctions } from './cases.ts';
import { certificateFunctions } from './certificates.ts';
import { conversionFunctions } from './conversion.ts';
import { dateFunctions } from './dates.ts';
import { defaultFunctions } from './defaults.ts';
import type { FunctionTable } from './define.ts';
import { dictFunctions } from './dicts.ts';
import { encodingFunctions } from './encoding.ts';
import { flowFunctions } from './flow.ts';
import { jsonFunctions } from './json.ts';
import { listFunctions } from './lists.ts';
import { mathFunctions } from './math.ts';
import { passwordFunctions } from './passwords.ts';
import { pathFunctions } from './paths.ts';
import { randomFunctions } from './random.ts';
import { reflectionFunctions } from './reflection.ts';
import { regexFunctions } from './regexes.ts';
import { stringFunctions } from './strings.ts';
import { urlFunctions } from './urls.ts';
import { versionFunctions } from './versions.ts';
import { helmYamlFunctions } from './yaml.ts';

/** Sprig 3.3.0 without its access to the environment and the network, plus Helm's additions. */
export const sprigFunctions: FunctionTable = {
  // With no prototype V8 keeps it as a hash table, and does not make a new shape for each name.
  __proto__: null as never,
  ...caseFunctions,
  ...certificateFunctions,
  ...conversionFunctions,
  ...dateFunctions,
  ...defaultFunctions,
  ...dictFunctions,
  ...encodingFunctions,
  ...flowFunctions,
  ...jsonFunctions,
  ...listFunctions,
  ...mathFunctions,
  ...passwordFunctions,
  ...pathFunctions,
  ...randomFunctions,
  ...reflectionFunctions,
  ...regexFunctions,
  ...stringFunctions,
  ...urlFunctions,
  ...versionFunctions('3.3'),
  ...helmYamlFunctions,
};
