// Draws docs/images/loop.svg from the agent loop's table in docs/performance.md, so that the figures stand only there.
import { readFileSync, writeFileSync } from 'node:fs';

const docs = new URL('../../docs/', import.meta.url);
const [LEFT, RIGHT, TOP, ROW] = [300, 700, 44, 26];

const rows = readFileSync(new URL('performance.md', docs), 'utf8')
  .split('\n')
  .map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  )
  .filter((cells) => cells.length === 11 && /^[\d.]+x$/.test(cells[7]))
  .map((cells) => ({
    title: cells[0].replace(/, (CPU|wall) \S+$/, ''),
    ratio: Math.min(...cells.slice(7, 9).filter(Boolean).map(Number.parseFloat)),
    target: Number.parseFloat(cells[9]) || 0,
  }));
const most = Math.ceil(Math.max(...rows.flatMap(({ ratio, target }) => [ratio, target])));
const x = (ratio) => (LEFT + ((RIGHT - LEFT) * ratio) / most).toFixed(1);
const bottom = TOP + rows.length * ROW;

const bars = rows.flatMap(({ title, ratio, target }, index) => {
  const y = TOP + index * ROW;
  return [
    `<text x="${LEFT - 10}" y="${y + 14}" text-anchor="end">${title}</text>`,
    `<rect x="${LEFT}" y="${y}" width="${(x(ratio) - LEFT).toFixed(1)}" height="18" fill="${ratio < target ? '#c2710c' : '#2f6f9f'}" />`,
    ...(target ? [`<path d="M${x(target)} ${y - 2}v22" stroke="#111" stroke-width="2" />`] : []),
    `<text x="${Number(x(Math.max(ratio, target))) + 6}" y="${y + 14}">${ratio.toFixed(2)}x</text>`,
  ];
});
const title = 'The best peer on each line, divided by Behalf';
const parts = [
  `<title>${title}</title>`,
  '<rect width="100%" height="100%" fill="#fff" />',
  `<text x="${LEFT}" y="24" font-weight="bold">${title}</text>`,
  ...bars,
  `<text x="${LEFT}" y="${bottom + 18}" fill="#555">Lowest of any run. Black is the target; orange misses it.</text>`,
];
writeFileSync(
  new URL('images/loop.svg', docs),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${bottom + 32}" font-family="sans-serif" font-size="13">\n  ${parts.join('\n  ')}\n</svg>\n`,
);
