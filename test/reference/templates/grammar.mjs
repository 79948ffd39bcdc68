// Generates templates from Go's grammar. Most are well typed, so that they run far; some are wrong on purpose.
import { CONTEXT, CONTEXT_FIELDS, DATA, DATA_FIELDS, LITERALS, SYNTAX_PIECES } from './samples.mjs';
import { PRODUCERS, SIGNATURES } from './signatures.mjs';

const KINDS = ['string', 'string', 'number', 'number', 'bool', 'list', 'dict', 'odd'];
const TEXTS = ['', '', 'a', ' ', '\n', ' x \n', '\t', 'é', '}', '{ ', '\r\n'];
const VERBS = [...'vvvvssddqqxXfeEgGFtTcUboOpw%zé'];
/** A wrong argument would make these read the clock, or overflow into an endless loop in Go. */
const NEEDS_RIGHT_ARGUMENTS = /^(date|htmlDate|untilStep|seq)/;

class TemplateWriter {
  #random;
  #fields;
  #variables = [];
  #ranges = 0;
  #dotIsRoot = true;

  constructor(random, fields) {
    this.#random = random;
    this.#fields = fields;
  }

  format() {
    const { pick, chance, several } = this.#random;
    const maybe = (probability, choices) => (chance(probability) ? pick(choices) : '');
    const index = () => maybe(0.06, ['[1]', '[2]', '[3]', '[0]', '[x]', '[']);
    const directive = () =>
      `${pick(['', '|', 'a '])}%${chance(0.5) ? several(3, () => pick([...'+-# 0'])).join('') : ''}${index()}` +
      `${maybe(0.35, ['1', '5', '12', '*'])}${maybe(0.3, ['.', '.0', '.2', '.9', '.20', '.*'])}${index()}` +
      maybe(0.98, VERBS);
    return JSON.stringify(directive() + several(2, directive).join(''));
  }

  #field(kind) {
    const { pick, chance } = this.#random;
    return (chance(this.#dotIsRoot ? 0.1 : 0.9) ? '$' : '') + pick(this.#fields[kind]);
  }

  operand(wanted, depth, isExact = false) {
    const { pick, chance } = this.#random;
    if (wanted === 'format') return this.format();
    if (wanted === 'time') return `(toDate "2006-01-02" ${pick(LITERALS.date)})`;
    const kind = wanted === 'any' || (!isExact && chance(0.04)) ? pick(KINDS) : wanted;
    if (!(kind in this.#fields)) return pick(LITERALS[kind]);
    if (chance(wanted === 'any' ? 0.15 : 0.04)) return pick(['.', '.', 'nil', '$', ...this.#variables]);
    if (this.#variables.length > 0 && chance(0.12)) return pick(this.#variables) + pick(['', '', '', '', '.name']);
    if (depth > 0 && chance(0.35)) {
      const call = this.call(pick(PRODUCERS[kind] ?? PRODUCERS.any), depth - 1);
      return `(${call})${chance(0.04) ? pick(['.name', '.limits.cpu', '._0', '.Major', '.Year']) : ''}`;
    }
    if (chance(0.02)) return kind === 'list' ? `(keys ${this.#field('dict')} | sortAlpha)` : `(${this.#field(kind)})`;
    return kind in LITERALS && chance(0.6) ? pick(LITERALS[kind]) : this.#field(kind);
  }

  call({ name, kinds, rest }, depth) {
    const { chance, several } = this.#random;
    const isExact = NEEDS_RIGHT_ARGUMENTS.test(name);
    const wanted = [...kinds, ...(rest ? several(3, () => rest) : [])];
    if (!isExact && chance(0.02)) wanted.splice(-1, 1, ...(chance(0.5) ? [] : ['any', 'any']));
    const operands = wanted.map((kind) => this.operand(kind, depth, isExact));
    const piped = operands.length > 0 && chance(0.3) ? `${operands.pop()} | ` : '';
    return piped + [name, ...operands].join(' ');
  }

  pipeline(depth) {
    const { pick, chance } = this.#random;
    if (chance(0.25)) return this.operand('any', depth) + (chance(0.04) ? pick([' 1', ' | .name', ' | $']) : '');
    const call = this.call(pick(chance(0.25) ? pick(Object.values(PRODUCERS)) : SIGNATURES), depth);
    return call + (chance(0.25) ? pick([' | toJson', ' | printf "%#v"', ' | typeOf', ' | quote', ' | toYaml']) : '');
  }

  #action(inside) {
    const { pick } = this.#random;
    return pick(['{{', '{{ ', '{{ ', '{{- ', '{{\n']) + inside + pick(['}}', ' }}', ' }}', ' -}}']);
  }

  #binding(count) {
    const { pick, chance } = this.#random;
    const assigns = this.#variables.length > 0 && chance(0.3);
    const names = Array.from({ length: count }, () => pick(assigns ? this.#variables : ['$a', '$b', '$c']));
    this.#variables.push(...names);
    return count === 0 ? '' : `${names.join(', ')} ${assigns ? '=' : ':='} `;
  }

  #branch(keyword, depth) {
    const { pick, chance, below } = this.#random;
    const outer = [this.#variables.length, this.#ranges, this.#dotIsRoot];
    const subject =
      keyword === 'range' ? this.operand(pick(['list', 'list', 'dict', 'int']), 1) : this.operand('any', 2);
    let text = `${keyword} ${this.#binding(keyword === 'range' ? below(3) : Number(chance(0.2)))}${subject}`;
    if (keyword === 'range') this.#ranges++;
    if (keyword !== 'if') this.#dotIsRoot = false;
    text = this.#action(text) + this.body(depth - 1);
    [, this.#ranges, this.#dotIsRoot] = outer;
    if (keyword !== 'range' && chance(0.2))
      text += this.#action(`else ${keyword} ${this.operand('any', 1)}`) + this.body(depth - 1);
    if (chance(0.35)) text += this.#action('else') + this.body(depth - 1);
    this.#variables.length = outer[0];
    return text + this.#action('end');
  }

  #statement(depth) {
    const { pick, chance } = this.#random;
    if (depth > 0 && chance(0.4)) return this.#branch(pick(['if', 'with', 'range', 'range']), depth);
    if (this.#ranges > 0 && chance(0.1)) return this.#action(pick(['break', 'continue']));
    if (chance(0.03)) return pick(['{{/* note */}}', '{{- /* a\nb */ -}}']);
    if (chance(0.04)) return this.#action(`template ${pick(LITERALS.template)} ${chance(0.8) ? this.pipeline(0) : ''}`);
    const pipeline = this.pipeline(2);
    return this.#action(this.#binding(Number(chance(0.25))) + pipeline);
  }

  body(depth) {
    const { pick, several } = this.#random;
    const part = () => pick(TEXTS) + this.#statement(depth);
    return part() + several(depth > 0 ? 2 : 1, part).join('') + pick(TEXTS);
  }
}

/** Returns a function that makes one request for the reference program. */
export function templateGenerator(random) {
  const { pick, chance, several, mutate } = random;

  function source(fields) {
    const writer = () => new TemplateWriter(random, fields);
    if (chance(0.35)) return `{{ ${writer().pipeline(1)} }}`;
    if (chance(0.2)) {
      const operands = several(4, () => writer().operand('any', 1));
      return `{{ printf ${writer().format()} ${operands.join(' ')} }}`;
    }
    let text = writer().body(pick([0, 1, 2]));
    if (/"[tu]"/.test(text)) text += `{{ define "t" }}${writer().body(0)}{{ end }}{{ block "u" 1 }}<{{ . }}>{{ end }}`;
    return chance(0.25) ? mutate(text, SYNTAX_PIECES) : text;
  }

  return () => {
    const hasContext = chance(0.15);
    return {
      op: 'template',
      template: source(hasContext ? CONTEXT_FIELDS : DATA_FIELDS),
      missingKey: pick(['default', 'default', 'error']),
      ...(hasContext ? CONTEXT : { data: DATA }),
    };
  };
}
