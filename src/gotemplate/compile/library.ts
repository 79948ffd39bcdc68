import type { ParseTree } from '../parse/nodes.ts';
import { isBlank, parse } from '../parse/parser.ts';
import type { FunctionNames } from '../parse/pipeline.ts';
import { Source } from '../parse/source.ts';
import { TokenStream } from '../parse/tokens.ts';
import type { Body, Library } from '../runtime/run.ts';
import { compileBody } from './statements.ts';
import type { Dialect } from './unit.ts';

/** The compiled bodies of one source, in front of those of the source that called `tpl` on it. */
export class CompiledLibrary implements Library {
  readonly name: string;
  readonly tree: ParseTree;
  readonly tokenCount: number;
  readonly #bodies = new Map<string, Body>();
  readonly #dialect: Dialect & FunctionNames;
  readonly #outer: Library | undefined;

  constructor(source: Source, dialect: Dialect & FunctionNames, outer?: Library) {
    this.#dialect = dialect;
    this.#outer = outer;
    this.name = outer?.name ?? source.name;
    const tokens = new TokenStream(source, dialect.maxTokens);
    this.tokenCount = tokens.length;
    this.tree = parse(tokens, source.name, dialect);
    for (const [name, nodes] of this.tree) {
      // In Go an empty definition does not replace an earlier one.
      if (name !== source.name && isBlank(nodes) && outer?.find(name)) continue;
      this.#bodies.set(name, compileBody(source, name, nodes, dialect));
    }
  }

  find(name: string): Body | undefined {
    return this.#bodies.get(name) ?? this.#outer?.find(name);
  }

  extendedWith(source: string): Library {
    return new CompiledLibrary(new Source('tpl', source), this.#dialect, this);
  }
}
