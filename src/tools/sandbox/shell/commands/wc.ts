// `wc`, with GNU's column widths.
import type { Program } from '../system/process.js';
import { defineFilter, splitCharacters, toBytes, toText } from './filter.js';

const COUNTERS: Record<string, (bytes: string) => number> = {
  lines: (bytes) => bytes.split('\n').length - 1,
  words: (bytes) => toText(bytes).match(/\S+/g)?.length ?? 0,
  chars: (bytes) => splitCharacters(bytes).length,
  bytes: (bytes) => bytes.length,
};
/** For input whose size is not known beforehand. */
const STREAM_WIDTH = 7;

export const wc: Program = defineFilter('l/lines w/words m/chars c/bytes', async (call) => {
  const { options, operands } = call;
  const counters = Object.entries(COUNTERS).filter(([name]) =>
    options.size > 0 ? options.has(name) : name !== 'chars',
  );
  const files = await call.readFiles();
  const rows = files.map(({ name, text }) => ({ name, counts: counters.map(([, count]) => count(text)) }));
  const addUp = (_: unknown, column: number): number => rows.reduce((sum, row) => sum + (row.counts[column] ?? 0), 0);
  if (operands.length > 1) rows.push({ name: 'total', counts: counters.map(addUp) });

  const size = files.reduce((sum, { text }) => sum + text.length, 0);
  const fullWidth = files.some(({ isStream }) => isStream) ? STREAM_WIDTH : String(size).length;
  const width = counters.length === 1 && operands.length <= 1 ? 0 : fullWidth;
  const lines = rows.map(({ name, counts }) => {
    const cells = counts.map((count) => String(count).padStart(width));
    return `${[...cells, ...(operands.length > 0 ? [toBytes(name)] : [])].join(' ')}\n`;
  });
  return lines.join('');
});
