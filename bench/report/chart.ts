import { figure, rateOf, ratioOf, rowsOf } from './tables.ts';

const WIDTH = 760;
const LEFT = 250;
const BAR_SPAN = 430;
const ROW = 22;
const [BLUE, GREY, INK] = ['#2563eb', '#9ca3af', '#1f2937'];

const label = (x, y, text, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

function panel({ title, bars, unit = '', mark }, top) {
  const longest = Math.max(mark ?? 0, ...bars.map(({ value }) => value));
  const length = (value) => Math.round((value / longest) * BAR_SPAN);
  const shapes = bars.flatMap(({ name, value, colour }, index) => {
    const y = top + ROW * (index + 1.5);
    return [
      label(LEFT - 8, y + 12, name, 'text-anchor="end"'),
      `<rect x="${LEFT}" y="${y}" width="${length(value)}" height="16" fill="${colour}"/>`,
      label(LEFT + Math.max(length(value), length(mark ?? 0)) + 6, y + 12, figure(value) + unit),
    ];
  });
  if (mark) {
    shapes.push(
      `<path d="M${LEFT + length(mark)} ${top + ROW * 1.3}v${ROW * (bars.length + 0.2)}" stroke="${INK}" stroke-dasharray="3"/>`,
    );
  }
  return [label(12, top + ROW, title, 'font-weight="bold"'), ...shapes];
}

export function chartOf(results) {
  const size = `N = ${figure(results.size)}`;
  const panels = [
    {
      title: `Tenon's time over the floor's, ${size} (shorter is better; the line is the floor)`,
      unit: '×',
      mark: 1,
      bars: rowsOf(results, 'operator')
        .filter(({ floor }) => floor)
        .map((row) => ({ name: row.name, value: ratioOf(row), colour: BLUE })),
    },
    {
      title: `Objects a second in the first fill, ${size} (longer is better)`,
      bars: rowsOf(results, 'peers').map(({ name, steps }) => ({
        name,
        value: rateOf(steps.fill),
        colour: name === 'Tenon' ? BLUE : GREY,
      })),
    },
  ].filter(({ bars }) => bars.length > 0);

  let height = 0;
  const shapes = [];
  for (const each of panels) {
    shapes.push(...panel(each, height));
    height += ROW * (each.bars.length + 2);
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
