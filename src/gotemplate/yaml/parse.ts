import { blamedLine, type Version } from './cursor.ts';
import type { DecodeBudget } from './decode-budget.ts';
import { depthError, MAX_DEPTH, syntaxError, YamlError } from './error.ts';
import { type ScalarStyle, type Token, type TokenKind, TokenStream } from './tokens.ts';

interface NodeBase {
  /** The offset of its content, after any anchor or tag. */
  start: number;
  /** Counted from 1. */
  line: number;
}

export interface ScalarNode extends NodeBase {
  kind: 'scalar';
  text: string;
  style: ScalarStyle;
  tag: string;
  end: number;
}

export interface CollectionNode extends NodeBase {
  kind: 'mapping' | 'sequence';
  /** A mapping's keys and values alternate. */
  children: YamlNode[];
}

export interface AliasNode extends NodeBase {
  kind: 'alias';
  name: string;
  target: YamlNode;
}

export type YamlNode = ScalarNode | CollectionNode | AliasNode;

export const CORE_TAG_PREFIX = 'tag:yaml.org,2002:';
const UNPRINTABLE = /[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** The tree of the first document. As in Kubernetes, whatever follows its root node is ignored. */
export function parseTree(text: string, budget: DecodeBudget, version: Version = 2): YamlNode {
  budget.scan(text.length);
  const unprintable = UNPRINTABLE.exec(text);
  if (unprintable) {
    const problem = /\p{Cs}/u.test(unprintable[0])
      ? 'invalid leading UTF-8 octet'
      : 'control characters are not allowed';
    throw new YamlError(problem, text.slice(0, unprintable.index).split('\n').length);
  }
  return new Parser(text, budget, version).document();
}

function scalarAt({ start, line }: Token, tag = ''): ScalarNode {
  return { kind: 'scalar', text: '', style: 'plain', tag, start, end: start, line: line + 1 };
}

class Parser {
  readonly #tokens: TokenStream;
  readonly #anchors = new Map<string, YamlNode>();
  readonly #tagPrefixes = new Map<string, string>();
  readonly #version: Version;
  #depth = 0;

  constructor(text: string, budget: DecodeBudget, version: Version) {
    this.#tokens = new TokenStream(text, budget, version);
    this.#version = version;
  }

  document(): YamlNode {
    const hasDirectives = this.#directives();
    let root: YamlNode;
    if (this.#accept('---')) root = this.#nodeUnless(['%', '---', '...', 'end']);
    else if (hasDirectives) this.#fail('did not find expected <document start>');
    else root = this.#nodeUnless(['end']);
    this.#tokens.peek();
    return root;
  }

  #directives(): boolean {
    let hasVersion = false;
    while (this.#tokens.peek().kind === '%') {
      const { handle, text } = this.#tokens.peek();
      if (handle) {
        if (this.#tagPrefixes.has(handle)) this.#fail('found duplicate %TAG directive');
        this.#tagPrefixes.set(handle, text);
      } else {
        if (hasVersion) this.#fail('found duplicate %YAML directive');
        if (text !== '1.1') this.#fail('found incompatible YAML document');
        hasVersion = true;
      }
      this.#tokens.next();
    }
    return hasVersion || this.#tagPrefixes.size > 0;
  }

  #fail(problem: string, opener?: Token, token = this.#tokens.peek()): never {
    throw syntaxError(problem, blamedLine(this.#version, token.line, opener?.line ?? 0), 'grammar');
  }

  #accept(kind: TokenKind): Token | undefined {
    return this.#tokens.peek().kind === kind ? this.#tokens.next() : undefined;
  }

  /** A node, or an empty one if one of `closers` comes first. */
  #nodeUnless(closers: TokenKind[], inBlockMapping = false): YamlNode {
    const token = this.#tokens.peek();
    return closers.includes(token.kind) ? scalarAt(token) : this.#node(inBlockMapping);
  }

  #node(inBlockMapping = false): YamlNode {
    const alias = this.#accept('*');
    if (alias) return this.#alias(alias);
    const first = this.#tokens.peek();
    let anchor = this.#accept('&');
    const tagToken = this.#accept('!');
    anchor ??= this.#accept('&');
    const token = this.#tokens.peek();
    const tag = tagToken ? this.#expandTag(tagToken, first) : '';
    const { kind, start } = token;

    // A sequence under a key needs no indentation of its own.
    const isSequence = kind === 'sequence' || kind === '[' || (kind === '-' && inBlockMapping);
    const node: YamlNode =
      isSequence || kind === 'mapping' || kind === '{'
        ? { kind: isSequence ? 'sequence' : 'mapping', children: [], start, line: token.line + 1 }
        : scalarAt(token, tag);
    if (anchor) this.#anchors.set(anchor.text, node);

    if (node.kind !== 'scalar') this.#fill(node);
    else if (kind === 'plain' || kind === 'quoted' || kind === 'block') {
      node.text = token.text;
      node.style = kind;
      node.end = this.#tokens.next().end;
    } else if (!anchor && !tag) this.#fail('did not find expected node content');
    return node;
  }

  #alias({ text: name, start, line }: Token): AliasNode {
    const target = this.#anchors.get(name);
    if (target) return { kind: 'alias', name, target, start, line: line + 1 };
    throw new YamlError('unknown anchor referenced', line + 1, `yaml: unknown anchor '${name}' referenced`);
  }

  #expandTag(token: Token, opener: Token): string {
    const { handle, text } = token;
    const prefix = this.#tagPrefixes.get(handle) ?? { '': '', '!': '!', '!!': CORE_TAG_PREFIX }[handle];
    return (prefix ?? this.#fail('found undefined tag handle', opener, token)) + text;
  }

  #fill({ children, line }: CollectionNode): void {
    if (++this.#depth > MAX_DEPTH) throw depthError(line);
    const opener = this.#tokens.peek();
    if (this.#accept('mapping')) this.#blockMapping(children, opener);
    else if (this.#accept('sequence')) {
      while (this.#accept('-')) children.push(this.#nodeUnless(['-', 'dedent']));
      if (!this.#accept('dedent')) this.#fail("did not find expected '-' indicator", opener);
    } else if (this.#accept('{')) this.#flowEntries(opener, '}', () => children.push(...this.#flowMappingPair()));
    else if (this.#accept('[')) this.#flowEntries(opener, ']', () => children.push(this.#flowSequenceItem()));
    else while (this.#accept('-')) children.push(this.#nodeUnless(['-', '?', ':', 'dedent']));
    this.#depth--;
  }

  #valueUnless(closers: TokenKind[], inBlockMapping = false): YamlNode {
    return this.#accept(':') ? this.#nodeUnless(closers, inBlockMapping) : scalarAt(this.#tokens.peek());
  }

  #blockMapping(children: YamlNode[], opener: Token): void {
    const closers: TokenKind[] = ['?', ':', 'dedent'];
    while (this.#accept('?')) children.push(this.#nodeUnless(closers, true), this.#valueUnless(closers, true));
    if (!this.#accept('dedent')) this.#fail('did not find expected key', opener);
  }

  #flowEntries(opener: Token, closer: ']' | '}', readEntry: () => void): void {
    while (!this.#accept(closer)) {
      readEntry();
      if (this.#accept(closer)) return;
      if (!this.#accept(',')) this.#fail(`did not find expected ',' or '${closer}'`, opener);
    }
  }

  #flowMappingPair(): YamlNode[] {
    if (this.#accept('?')) return [this.#nodeUnless([':', ',', '}']), this.#valueUnless([',', '}'])];
    return [this.#node(), scalarAt(this.#tokens.peek())];
  }

  #flowSequenceItem(): YamlNode {
    const opener = this.#accept('?');
    if (!opener) return this.#node();
    // go-yaml swallows the token that shows this key to be empty.
    const emptyKey = this.#accept(':') ?? this.#accept(',') ?? this.#accept(']');
    const children = [emptyKey ? scalarAt(emptyKey) : this.#node(), this.#valueUnless([',', ']'])];
    return { kind: 'mapping', children, start: opener.start, line: opener.line + 1 };
  }
}
