import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { format } from 'prettier';

export const formatMarkdown = (text) => format(text, { parser: 'markdown' });

/** Puts each table between `<!-- NAME -->` and `<!-- /NAME -->`, or at the end where the page has no such place. */
export async function writeTables(file, tables) {
  let page = existsSync(file) ? readFileSync(file, 'utf8') : '';
  for (const [name, table] of Object.entries(tables)) {
    const place = new RegExp(`<!-- ${name} -->.*?<!-- /${name} -->`, 's');
    const filled = `<!-- ${name} -->\n\n${table}\n\n<!-- /${name} -->`;
    page = place.test(page) ? page.replace(place, () => filled) : `${page}\n\n${filled}`;
  }
  writeFileSync(file, await formatMarkdown(page));
}
