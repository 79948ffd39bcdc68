import { quote, unquote } from '../strconv/quote.ts';
import { toText } from '../values/bytes.ts';
import type { Token } from './lexer.ts';
import { printNode, type CommandNode, type Operand, type PipelineNode } from './nodes.ts';
import { readNumber } from './number.ts';
import { Scope } from './scope.ts';
import type { TokenStream } from './tokens.ts';

/** What the parser needs to know of the functions. */
export interface FunctionNames {
  has(name: string): boolean;
  /** Advice about a name that is not defined. */
  hintFor(name: string): string | undefined;
}

const OPERAND_TOKENS = ['bool', 'character', 'complex', 'field', 'identifier', 'number', 'string', 'variable'];
const CONSTANTS = ['bool', 'dot', 'nil', 'number', 'string'];

function startsOperand({ kind, text }: Token): boolean {
  return OPERAND_TOKENS.includes(kind) || (kind !== 'error' && (text === '.' || text === 'nil' || text === '('));
}

export function stringValue(tokens: TokenStream, token: Token): string {
  return unquote(token.text) ?? tokens.fail('invalid syntax');
}

/** Parses what stands inside an action, for one template body. */
export class PipelineParser {
  readonly variables = new Scope<true>();
  readonly #tokens: TokenStream;
  readonly #functions: FunctionNames;

  constructor(tokens: TokenStream, functions: FunctionNames) {
    this.#tokens = tokens;
    this.#functions = functions;
    this.variables.declare('$', true);
  }

  /** Reads through the closing token. `context` names the construct in errors. */
  pipeline(context: string, closing: '}}' | ')' = '}}'): PipelineNode {
    const tokens = this.#tokens;
    const { position } = tokens.peekNonSpace();
    const declaration = this.#declaration(context);
    const commands: CommandNode[] = [];
    while (startsOperand(tokens.peekNonSpace())) commands.push(this.#command());
    const last = tokens.next();
    if (last.text !== closing) tokens.unexpected(last, context);

    if (commands.length === 0) tokens.fail(`missing value for ${context}`);
    const constant = commands.findIndex(({ operands }, index) => index > 0 && CONSTANTS.includes(operands[0].kind));
    if (constant > 0) tokens.fail(`non executable command in pipeline stage ${constant + 1}`);
    return { kind: 'pipeline', position, ...declaration, commands };
  }

  #declaration(context: string): Pick<PipelineNode, 'variables' | 'isAssignment'> {
    const tokens = this.#tokens;
    const variables: string[] = [];
    while (tokens.peekNonSpace().kind === 'variable') {
      const start = tokens.index;
      const name = tokens.next().text;
      const operator = ['=', ':=', ','].find((text) => tokens.accept(text));
      if (operator === undefined) {
        tokens.index = start;
        break;
      }
      variables.push(name);
      this.variables.declare(name, true);
      if (operator !== ',') return { variables, isAssignment: operator === '=' };
      if (context !== 'range' || variables.length > 1) tokens.fail(`too many declarations in ${context}`);
      const { kind, text } = tokens.peekNonSpace();
      if (kind !== 'variable' && text !== '}}' && text !== ')') tokens.fail('range can only initialize variables');
    }
    return { variables, isAssignment: false };
  }

  #command(): CommandNode {
    const tokens = this.#tokens;
    const { position } = tokens.peek();
    const operands: [Operand, ...Operand[]] = [this.#operand()];
    while (tokens.peek().kind === 'space' && startsOperand(tokens.peekNonSpace())) operands.push(this.#operand());
    const after = tokens.peek();
    if (!tokens.accept('|') && after.kind !== 'close' && after.text !== ')') tokens.unexpected(after, 'operand');
    return { kind: 'command', position, operands };
  }

  #operand(): Operand {
    const tokens = this.#tokens;
    const term = this.#term();
    const { kind, position } = tokens.peek();
    if (kind !== 'field') return term;
    const fields = [];
    while (tokens.peek().kind === 'field') fields.push(tokens.next().text.slice(1));
    if (term.kind === 'field' || term.kind === 'variable')
      return { ...term, position, fields: [...term.fields, ...fields] };
    if (CONSTANTS.includes(term.kind)) tokens.fail(`unexpected . after term ${quote(printNode(term))}`);
    return { kind: 'chain', position, receiver: term, fields };
  }

  #term(): Operand {
    const tokens = this.#tokens;
    const token = tokens.next();
    const { kind, text, position } = token;
    switch (kind) {
      case 'identifier':
        if (this.#functions.has(text)) return { kind: 'function', position, text };
        return tokens.fail(`function ${quote(text)} not defined`, {
          functionName: toText(text),
          hint: this.#functions.hintFor(text),
        });
      case 'variable':
        if (!this.variables.lookUp(text)) tokens.fail(`undefined variable ${quote(text)}`);
        return { kind, position, name: text, fields: [] };
      case 'field':
        return { kind, position, fields: [text.slice(1)] };
      case 'bool':
        return { kind, position, text };
      case 'keyword':
        return { kind: text === '.' ? 'dot' : 'nil', position, text };
      case 'string':
        return { kind, position, text, value: stringValue(tokens, token) };
      case 'punctuation':
        return tokens.nested(() => this.pipeline('parenthesized pipeline', ')'));
      default: {
        const number = readNumber(token);
        return typeof number === 'string' ? tokens.fail(number) : number;
      }
    }
  }
}
