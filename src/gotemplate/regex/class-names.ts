// Go takes the name of a Unicode class in any case, and has long names for categories. re2js knows one spelling.
import { once } from '../lazy.ts';

const longNames = once(
  () =>
    new Map(
      `C other, Cc control, Cc cntrl, Cf format, Cn unassigned, Co privateuse, Cs surrogate, L letter, LC casedletter,
  Ll lowercaseletter, Lm modifierletter, Lo otherletter, Lt titlecaseletter, Lu uppercaseletter, M mark,
  M combiningmark, Mc spacingmark, Me enclosingmark, Mn nonspacingmark, N number, Nd decimalnumber, Nd digit,
  Nl letternumber, No othernumber, P punctuation, P punct, Pc connectorpunctuation, Pd dashpunctuation,
  Pe closepunctuation, Pf finalpunctuation, Pi initialpunctuation, Po otherpunctuation, Ps openpunctuation, S symbol,
  Sc currencysymbol, Sk modifiersymbol, Sm mathsymbol, So othersymbol, Z separator, Zl lineseparator,
  Zp paragraphseparator, Zs spaceseparator`
        .split(/,\s+/)
        .map((entry) => entry.split(' ').reverse() as [string, string]),
    ),
);

const ESCAPE = /\\Q[^]*?(?:\\E|$)|\\([pP])(?:\{(\^?)([\w -]+)\}|([clmnpsz]))|\\[^]/g;

/** Properties that re2js has and Go lacks. They stay in lower case, which re2js refuses. */
const NOT_IN_GO = new Set(['alphabetic', 'dash', 'emoji', 'lowercase', 'math', 'unknown', 'uppercase']);

function knownName(name: string): string {
  const bare = name.replace(/[ _-]/g, '').toLowerCase();
  if (NOT_IN_GO.has(bare)) return bare;
  return longNames().get(bare) ?? bare.charAt(0).toUpperCase() + bare.slice(1);
}

/** The pattern for re2js, and a way to put the author's spellings back into an error message. */
export function respellClasses(pattern: string): { text: string; restore: (message: string) => string } {
  const originals = new Map<string, string>();
  const text = pattern.replace(ESCAPE, (escape, sign?: string, negation?: string, name?: string, letter?: string) => {
    if (!sign) return escape;
    const respelled = letter ? `\\${sign}${letter.toUpperCase()}` : `\\${sign}{${negation}${knownName(name!)}}`;
    originals.set(respelled, escape);
    return respelled;
  });
  return {
    text,
    restore: (message) => message.replace(/\\[pP](?:\{[^}\\]*\}|\w)/g, (each) => originals.get(each) ?? each),
  };
}
