import { quote } from '../strconv/quote.ts';
import { trimSpace } from '../values/strings.ts';
import type { BranchNode, ParseTree, Statement, TemplateNode } from './nodes.ts';
import { PipelineParser, stringValue, type FunctionNames } from './pipeline.ts';
import type { TokenStream } from './tokens.ts';

type Terminator = '{{end}}' | '{{else}}';

/** A long body can be asked about once for each later definition of its name. */
const notBlank = new WeakSet<readonly Statement[]>();

export function isBlank(body: readonly Statement[]): boolean {
  if (notBlank.has(body)) return false;
  const blank = body.every((node) => node.kind === 'text' && trimSpace(node.text) === '');
  if (!blank) notBlank.add(body);
  return blank;
}

/** Parses one template body. A `define` or `block` gets a parser of its own, since it sees no outer variable. */
class BodyParser {
  readonly #tokens: TokenStream;
  readonly #functions: FunctionNames;
  readonly #tree: Map<string, readonly Statement[]>;
  readonly #pipelines: PipelineParser;
  #enclosingRanges = 0;

  constructor(tokens: TokenStream, functions: FunctionNames, tree: Map<string, readonly Statement[]>) {
    this.#tokens = tokens;
    this.#functions = functions;
    this.#tree = tree;
    this.#pipelines = new PipelineParser(tokens, functions);
  }

  topLevel(name: string): void {
    const tokens = this.#tokens;
    const body: Statement[] = [];
    while (tokens.peek().kind !== 'end of input') {
      const start = tokens.index;
      if (tokens.next().kind === 'open' && tokens.accept('define')) {
        const defined = this.#name('define clause');
        tokens.expect('close', 'define clause');
        this.#definition(defined, 'define clause');
        continue;
      }
      tokens.index = start;
      const statement = this.#statement();
      body.push(typeof statement === 'string' ? tokens.fail(`unexpected ${statement}`) : statement);
    }
    this.#add(name, body);
  }

  #add(name: string, body: readonly Statement[]): void {
    if (isBlank(this.#tree.get(name) ?? [])) this.#tree.set(name, body);
    else if (!isBlank(body)) this.#tokens.fail(`template: multiple definition of template ${quote(name)}`);
  }

  #name(context: string): string {
    return stringValue(this.#tokens, this.#tokens.expect('string', context));
  }

  #definition(name: string, context: string): void {
    const [body, terminator] = new BodyParser(this.#tokens, this.#functions, this.#tree).#list();
    if (terminator !== '{{end}}') this.#tokens.fail(`unexpected ${terminator} in ${context}`);
    this.#add(name, body);
  }

  #list(): [Statement[], Terminator] {
    const body: Statement[] = [];
    while (this.#tokens.peekNonSpace().kind !== 'end of input') {
      const statement = this.#statement();
      if (typeof statement === 'string') return [body, statement];
      body.push(statement);
    }
    return this.#tokens.fail('unexpected EOF');
  }

  #statement(): Statement | Terminator {
    const tokens = this.#tokens;
    const token = tokens.nextNonSpace();
    if (token.kind === 'text') return { kind: 'text', position: token.position, text: token.text };
    if (token.kind !== 'open') tokens.unexpected(token, 'input');
    tokens.actionStart = token;
    const action = this.#action();
    tokens.actionStart = undefined;
    return action;
  }

  /** The `{{` is consumed. */
  #action(): Statement | Terminator {
    const tokens = this.#tokens;
    const start = tokens.index;
    const { kind, text, position } = tokens.nextNonSpace();
    const keyword = kind === 'keyword' ? text : undefined;
    switch (keyword) {
      case 'if':
      case 'range':
      case 'with':
        return this.#branch(keyword);
      case 'else':
        if (!['if', 'with'].includes(tokens.peekNonSpace().text)) tokens.expect('close', 'else');
        return '{{else}}';
      case 'end':
        tokens.expect('close', 'end');
        return '{{end}}';
      case 'break':
      case 'continue':
        tokens.expect('close', `{{${keyword}}}`);
        if (this.#enclosingRanges === 0) tokens.fail(`{{${keyword}}} outside {{range}}`);
        return { kind: keyword, position };
      case 'template':
      case 'block':
        return this.#invocation(keyword);
      default:
        tokens.index = start;
        return { kind: 'action', position, pipeline: this.#pipelines.pipeline('command') };
    }
  }

  #invocation(keyword: 'template' | 'block'): TemplateNode {
    const tokens = this.#tokens;
    const context = `${keyword} clause`;
    const { position } = tokens.peekNonSpace();
    const name = this.#name(context);
    if (keyword === 'template' && tokens.peekNonSpace().kind === 'close') {
      tokens.next();
      return { kind: 'template', position, name, pipeline: undefined };
    }
    const pipeline = this.#pipelines.pipeline(context);
    tokens.actionStart = undefined;
    if (keyword === 'block') tokens.nested(() => this.#definition(name, context));
    return { kind: 'template', position, name, pipeline };
  }

  /** The keyword is consumed. */
  #branch(kind: BranchNode['kind']): BranchNode {
    const read = (): BranchNode => {
      const pipeline = this.#pipelines.pipeline(kind);
      if (kind === 'range') this.#enclosingRanges++;
      const [body, terminator] = this.#list();
      if (kind === 'range') this.#enclosingRanges--;
      const otherwise = terminator === '{{else}}' ? this.#otherwise(kind) : undefined;
      return { kind, position: pipeline.position, pipeline, body, otherwise };
    };
    return this.#tokens.nested(() => this.#pipelines.variables.nested(read));
  }

  #otherwise(kind: BranchNode['kind']): Statement[] {
    if (kind !== 'range' && this.#tokens.accept(kind)) return [this.#branch(kind)];
    const [body, terminator] = this.#list();
    return terminator === '{{end}}' ? body : this.#tokens.fail(`expected end; found ${terminator}`);
  }
}

/** Throws a TemplateError with Go's message. */
export function parse(tokens: TokenStream, name: string, functions: FunctionNames): ParseTree {
  const tree = new Map<string, readonly Statement[]>();
  new BodyParser(tokens, functions, tree).topLevel(name);
  return tree;
}
