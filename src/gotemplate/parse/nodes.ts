// The parse tree. Every string in it is bytes (see values/bytes.ts), and a position is a byte offset in the source.
import { quote } from '../strconv/quote.ts';

interface Positioned {
  /** Where Go reports this node, which for `.a.b` is at `.b`. */
  readonly position: number;
}

export interface NumberNode extends Positioned {
  readonly kind: 'number';
  readonly text: string;
  /** Each is set when the constant can be read that way. */
  readonly int?: bigint;
  readonly uint?: bigint;
  readonly float?: number;
  readonly complex?: readonly [real: number, imaginary: number];
}

export interface StringNode extends Positioned {
  readonly kind: 'string';
  /** As written, with its quotes. */
  readonly text: string;
  readonly value: string;
}

export interface WordNode extends Positioned {
  readonly kind: 'bool' | 'nil' | 'dot' | 'function';
  readonly text: string;
}

/** `.a.b` */
export interface FieldNode extends Positioned {
  readonly kind: 'field';
  readonly fields: readonly string[];
}

/** `$name` or `$name.a.b` */
export interface VariableNode extends Positioned {
  readonly kind: 'variable';
  readonly name: string;
  readonly fields: readonly string[];
}

/** `(pipeline).a.b` or `function.a.b` */
export interface ChainNode extends Positioned {
  readonly kind: 'chain';
  readonly receiver: Operand;
  readonly fields: readonly string[];
}

export interface CommandNode extends Positioned {
  readonly kind: 'command';
  readonly operands: readonly [Operand, ...Operand[]];
}

export interface PipelineNode extends Positioned {
  readonly kind: 'pipeline';
  /** The variables before `:=` or `=`. */
  readonly variables: readonly string[];
  readonly isAssignment: boolean;
  readonly commands: readonly CommandNode[];
}

export type Operand = NumberNode | StringNode | WordNode | FieldNode | VariableNode | ChainNode | PipelineNode;

export interface TextNode extends Positioned {
  readonly kind: 'text';
  readonly text: string;
}

export interface ActionNode extends Positioned {
  readonly kind: 'action';
  readonly pipeline: PipelineNode;
}

export interface BranchNode extends Positioned {
  readonly kind: 'if' | 'with' | 'range';
  readonly pipeline: PipelineNode;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[] | undefined;
}

export interface TemplateNode extends Positioned {
  readonly kind: 'template';
  readonly name: string;
  readonly pipeline: PipelineNode | undefined;
}

export interface JumpNode extends Positioned {
  readonly kind: 'break' | 'continue';
}

export type Statement = TextNode | ActionNode | BranchNode | TemplateNode | JumpNode;

/** A node that an error can be reported at. */
export type Site = Operand | CommandNode | ActionNode | TemplateNode;

/** The bodies in one source, by name: the source's own, and one for each `define` and `block`. */
export type ParseTree = ReadonlyMap<string, readonly Statement[]>;

function printOperand(node: Operand): string {
  return node.kind === 'pipeline' ? `(${printNode(node)})` : printNode(node);
}

/** A node as Go prints it in errors. */
export function printNode(node: Site): string {
  switch (node.kind) {
    case 'field':
      return `.${node.fields.join('.')}`;
    case 'variable':
      return [node.name, ...node.fields].join('.');
    case 'chain':
      return [printOperand(node.receiver), ...node.fields].join('.');
    case 'command':
      return node.operands.map(printOperand).join(' ');
    case 'pipeline': {
      const declared =
        node.variables.length > 0 ? `${node.variables.join(', ')} ${node.isAssignment ? '=' : ':='} ` : '';
      return declared + node.commands.map(printNode).join(' | ');
    }
    case 'action':
      return `{{${printNode(node.pipeline)}}}`;
    case 'template':
      return `{{template ${quote(node.name)}${node.pipeline ? ` ${printNode(node.pipeline)}` : ''}}}`;
    default:
      return node.text;
  }
}
