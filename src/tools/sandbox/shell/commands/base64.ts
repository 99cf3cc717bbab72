// `base64`.
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { defineFilter } from './filter.js';

function decode(text: string): string {
  try {
    if (text.length % 4 !== 0) throw new RangeError('The padding is missing.');
    return text
      .split(/(?<==)(?!=)/)
      .map(atob)
      .join('');
  } catch {
    throw new UsageError('invalid input');
  }
}

export const base64: Program = defineFilter('d/decode i/ignore-garbage w/wrap=', async ({ options, readFiles }) => {
  const text = (await readFiles()).map((file) => file.text).join('');
  if (options.has('decode')) return decode(text.replace(options.has('ignore-garbage') ? /[^A-Za-z\d+/=]/g : /\n/g, ''));
  const width = options.get('wrap') ?? '76';
  if (!/^\d+$/.test(width)) throw new UsageError(`invalid wrap size: '${width}'`);
  return Number(width) === 0 ? btoa(text) : btoa(text).replace(new RegExp(`.{1,${width}}`, 'g'), '$&\n');
});
