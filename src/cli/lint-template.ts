// Walks a parsed template for what would fail only with some data.
import type { DeclaredParameter } from '../apis/templates/parameters.ts';
import { printNode, type BranchNode, type Operand, type PipelineNode, type Statement } from '../gotemplate/index.ts';
import type { DataType, FunctionSet, Template } from '../gotemplate/index.ts';
import { toBytes, toText } from '../gotemplate/values/bytes.ts';
import { contextOf, elementOf, typeAt } from './lint-fields.ts';

export interface Finding {
  rule: string;
  severity: 'error' | 'warning';
  position: number;
  message: string;
  advice: string;
}

export interface Inspection {
  findings: Finding[];
  /** Each parameter or data source that it reads, and where. `byField` is false for `index` and the like, which allow a missing one. */
  reads: { name: string; position: number; byField: boolean }[];
  /** It passes on the parameters whole, so any may be used. */
  readsAll: boolean;
}

/** What is known of a value. */
interface Known {
  /** The fields that lead to it from the top. */
  path?: readonly string[];
  /** It holds nothing that a user wrote, or is fit to print as it is. */
  safe?: boolean;
  /** Set where it is a fixed part of the context. */
  type?: DataType;
}

interface Scope {
  dot: Known;
  variables: Map<string, Known>;
  /** The parameter that an enclosing loop ranges over. */
  loop?: string;
}

const SAFE_RESULTS = new Set(
  `quote squote toJson mustToJson toRawJson mustToRawJson toPrettyJson mustToPrettyJson toYaml mustToYaml toJSON toYAML include tpl indent nindent fail
  int int64 float64 atoi toInt toInt64 toFloat64 toBool len add add1 sub mul div mod max min addf subf mulf divf floor ceil round
  eq ne lt le gt ge not empty hasKey has contains hasPrefix hasSuffix regexMatch kindIs b64enc base64Encode sha256sum sha256Sum`.split(
    /\s+/,
  ),
);
const LOOKUPS = new Set(['index', 'get', 'hasKey']);
const ADDS_KEYS = /^(set|(must)?merge(Overwrite)?)$/i;
const KEEPS_LIST = new Set([
  'default',
  'fromJson',
  'mustFromJson',
  'fromYaml',
  'sortAlpha',
  'uniq',
  'compact',
  'splitList',
  'reverse',
]);
const STARTS_VALUE = /(?::|(?:^|\n)[ \t]*-)[ \t]+$/;
const ENDS_VALUE = /^[ \t]*(?:\r?\n|$)|^[ \t]+#/;
const OPENS_BLOCK_TEXT = /^( *)(?:- +)*(?:\S.*: +)?[|>][-+\d]*\s*$/;
const OPTIONAL_IN_SPRIG = /(?:^|\.)(metadata\.(?:labels|annotations)|instance\.labels\.[^.]+)(?:\.|$)/;
const OPTIONAL_IN_SPROUT = /^Namespace\.(?:ObjectMeta\.)?(?:Labels|Annotations)\.[^.]+$/;

export function inspect(
  template: Template,
  functions: FunctionSet,
  parameters: readonly DeclaredParameter[],
): Inspection {
  const inspector = new Inspector(
    functions,
    parameters,
    new Set([...template.tree.values()].flatMap((body) => assignedIn(body))),
  );
  for (const [name, body] of template.tree) {
    // A defined template's dot is whatever its caller passes.
    const top = { path: [], type: name === 'template' ? contextOf(functions) : undefined };
    inspector.body(body, { dot: top, variables: new Map([['$', top]]) }, true);
  }
  const { result } = inspector;
  const extendsContext = inspector.addsKeys && inspector.handsOnContext;
  return { ...result, findings: result.findings.filter(({ rule }) => rule !== 'unknown-field' || !extendsContext) };
}

/** The variables that `=` changes, which can hold another type each time round. */
function assignedIn(statements: readonly Statement[] = []): string[] {
  return statements.flatMap((node) => [
    ...('pipeline' in node && node.pipeline?.isAssignment ? node.pipeline.variables : []),
    ...('body' in node ? [...assignedIn(node.body), ...assignedIn(node.otherwise)] : []),
  ]);
}

const functionOf = (operand: Operand) => (operand.kind === 'function' ? operand.text : '');

class Inspector {
  readonly result: Inspection = { findings: [], reads: [], readsAll: false };
  /** If it does both, it may add keys to its context, and then any field may be there. */
  addsKeys = false;
  handsOnContext = false;
  readonly #functions: FunctionSet;
  readonly #assigned: ReadonlySet<string>;
  readonly #parameters: readonly DeclaredParameter[];
  /** The output so far in this body, with a letter for each action. */
  #text = '';

  constructor(functions: FunctionSet, parameters: readonly DeclaredParameter[], assigned: ReadonlySet<string>) {
    this.#functions = functions;
    this.#assigned = assigned;
    this.#parameters = parameters;
  }

  body(statements: readonly Statement[], outer: Scope, isWhole = false): void {
    if (isWhole) this.#text = '';
    const scope = { ...outer, variables: new Map(outer.variables) };
    for (const [index, node] of statements.entries()) {
      if (node.kind === 'text') this.#text += node.text;
      else if (node.kind === 'template' && node.pipeline) this.#pipeline(node.pipeline, scope);
      else if ('body' in node) this.#branch(node, scope);
      else if (node.kind === 'action') this.#action(node.pipeline, statements[index + 1], scope);
    }
  }

  /** The field under which a template finds what it declares. */
  get #inputs(): string {
    return this.#functions === 'sprout' ? 'Data' : 'parameters';
  }

  #report(rule: string, { position }: { position: number }, message: string, advice: string): void {
    const severity = rule === 'unknown-field' ? 'error' : 'warning';
    this.result.findings.push({ rule, severity, position, message: toText(message), advice: toText(advice) });
  }

  #action(pipeline: PipelineNode, next: Statement | undefined, scope: Scope): void {
    const value = this.#pipeline(pipeline, scope, true);
    for (const name of pipeline.variables) scope.variables.set(name, value);
    if (pipeline.variables.length > 0) return;
    if (value.path && value.path.length < 2 && value.path[0] !== 'instance') this.result.readsAll = true;
    const standsAlone =
      STARTS_VALUE.test(this.#text.slice(-200)) && (next?.kind !== 'text' || ENDS_VALUE.test(next.text));
    if (!value.safe && standsAlone && next?.kind !== 'action' && !this.#isInBlockText()) {
      const message = `{{ ${printNode(pipeline)} }} is not quoted, so a value such as 123, no or "a: b" would not stay text`;
      this.#report(
        'unquoted-value',
        pipeline,
        message,
        'End it with | quote. For a number use | int, and for structure | toJson',
      );
    }
    this.#text += 'x';
  }

  /** Under `key: |`, nothing is YAML. */
  #isInBlockText(): boolean {
    const lines = this.#text.split('\n');
    let margin = lines.pop()!.search(/\S/);
    for (const line of lines.reverse()) {
      const own = line.search(/\S/);
      if (own < 0 || own >= margin) continue;
      if (OPENS_BLOCK_TEXT.test(line)) return true;
      margin = own;
    }
    return false;
  }

  #branch(node: BranchNode, outer: Scope): void {
    const value = this.#pipeline(node.pipeline, outer);
    const scope = { ...outer, variables: new Map(outer.variables) };
    const element = node.kind === 'range' ? { safe: value.safe && !value.path, type: elementOf(value.type) } : value;
    const { variables } = node.pipeline;
    for (const name of variables)
      scope.variables.set(name, name === variables.at(-1) ? element : { safe: element.safe });
    if (node.kind !== 'if') scope.dot = element;
    if (node.kind === 'range' && value.path?.[0] === this.#inputs) {
      const list = `.${value.path.join('.')}`;
      if (value.path.length === 1) this.result.readsAll = true;
      const printsMapping = node.pipeline.variables.length > 1 && !node.body.some(({ kind }) => kind === 'if');
      if (outer.loop && !printsMapping) {
        const message = `this goes through all of ${list} for each item of ${outer.loop}, so the time grows with their product`;
        this.#report(
          'nested-loop',
          node.pipeline,
          message,
          'Go through it once beforehand, filing its items in a dict, and look them up here',
        );
      }
      scope.loop = list;
    }
    this.body(node.body, scope);
    if (node.otherwise) this.body(node.otherwise, { ...scope, dot: outer.dot, loop: outer.loop });
  }

  #pipeline({ commands }: PipelineNode, scope: Scope, isPrinted = false): Known {
    const hasDefault = commands.some(({ operands }) => functionOf(operands[0]) === 'default');
    let piped: Known | undefined;
    for (const { operands } of commands) {
      const [head, ...rest] = operands;
      // What `index` looks into is not the value that gets the default.
      const isValue = head.kind !== 'function' || head.text === 'default';
      const context = { hasDefault: hasDefault && (isValue || this.#functions === 'sprout'), isPrinted };
      if (head.kind !== 'function') {
        piped = this.#operand(head, scope, context);
        for (const operand of rest) this.#operand(operand, scope, context);
        continue;
      }
      const args = [...rest.map((operand) => this.#operand(operand, scope, context)), ...(piped ? [piped] : [])];
      piped = this.#call(head.text, rest, args);
    }
    return piped ?? {};
  }

  #call(name: string, operands: readonly Operand[], args: Known[]): Known {
    const [subject] = args;
    const keys = operands.slice(1).flatMap((key) => (key.kind === 'string' ? toText(key.value) : []));
    if (LOOKUPS.has(name) && subject?.path && keys.length > 0 && keys.length === args.length - 1) {
      return { ...this.#follow(subject, keys, operands[1]!.position, false), ...(name === 'hasKey' && { safe: true }) };
    }
    const passesTop = name !== 'include' && args.some(({ path }) => path?.length === 0);
    if (passesTop || args.some(({ path }) => path?.join() === this.#inputs)) this.result.readsAll = true;
    const takesContext = args.some(({ path }) => path?.length === 0 || path?.join() === 'instance');
    this.addsKeys ||= ADDS_KEYS.test(name);
    this.handsOnContext ||= takesContext;
    if (SAFE_RESULTS.has(name)) return { safe: true };
    if (name === 'ternary') return { safe: args.slice(0, 2).every(({ safe }) => safe) };
    const format = name === 'printf' && operands[0]?.kind === 'string' ? operands[0].value : '';
    const safe = /^(%[qd]$|[A-Za-z"])/.test(format) || (args.length > 0 && args.every((arg) => arg.safe));
    return { safe, path: KEEPS_LIST.has(name) ? args.at(-1)?.path : undefined };
  }

  #operand(node: Operand, scope: Scope, context: { hasDefault: boolean; isPrinted: boolean }): Known {
    if (node.kind === 'pipeline') return this.#pipeline(node, scope);
    if (node.kind === 'dot') return scope.dot;
    if (!('fields' in node)) return { safe: node.kind !== 'function' };
    const base =
      node.kind === 'field'
        ? scope.dot
        : node.kind === 'variable'
          ? (scope.variables.get(node.name) ?? {})
          : this.#operand(node.receiver, scope, context);
    const names = node.fields.map(toText);
    const { type, unknown } = typeAt(
      node.kind === 'variable' && this.#assigned.has(node.name) ? undefined : base.type,
      names,
    );
    if (unknown)
      this.#report(
        'unknown-field',
        node,
        `${printNode(node)}: there is no field ${toBytes(unknown.name)}`,
        unknown.advice,
      );
    if (names.length === 0) return { ...base, type };
    const value = { ...this.#follow(base, names, node.position, true), type };
    const fields = (value.path ?? node.fields).join('.');
    const isAlwaysThere = value.path !== undefined && value.path.length <= 2;
    if (this.#functions === 'sprig' && (OPTIONAL_IN_SPRIG.test(fields) || (context.hasDefault && !isAlwaysThere))) {
      const message = `${printNode(node)} fails the whole render where a key in it is absent${context.hasDefault ? ', before default can act' : ''}`;
      this.#report(
        'optional-key',
        node,
        message,
        'Read the optional keys with dig or index, as in dig "labels" "team" "" .metadata',
      );
    } else if (
      this.#functions === 'sprout' &&
      context.isPrinted &&
      !context.hasDefault &&
      OPTIONAL_IN_SPROUT.test(fields)
    ) {
      const message = `${printNode(node)} has no value in a namespace that lacks the key`;
      this.#report('optional-key', node, message, 'Give it a default, or read it with index, which gives "" there');
    }
    return value;
  }

  #follow(base: Known, fields: readonly string[], position: number, byField: boolean): Known {
    if (!base.path) return { safe: base.safe };
    const path = [...base.path, ...fields];
    const [top, name] = path;
    if (top !== this.#inputs || name === undefined) return { path };
    if (base.path.length < 2) this.result.reads.push({ name, position, byField });
    const { type } = this.#parameters.find((parameter) => parameter.name === name) ?? {};
    return { path, safe: type === 'number' || type === 'bool' };
  }
}
