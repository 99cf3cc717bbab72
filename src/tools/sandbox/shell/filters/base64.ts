// just-bash's `base64 -d` skips what is not base64, and stops at the first padding.
import type { Command } from 'just-bash';
import { defineFilter } from './filter.js';

function decode(text: string): string {
  try {
    return text
      .split(/(?<==)(?!=)/)
      .map(atob)
      .join('');
  } catch {
    throw new Error('invalid input');
  }
}

export const base64: Command = defineFilter(
  'base64',
  'd/decode i/ignore-garbage w/wrap=',
  async ({ options, readFiles }) => {
    const text = (await readFiles()).map((file) => file.text).join('');
    if (options.has('decode'))
      return decode(text.replace(options.has('ignore-garbage') ? /[^A-Za-z\d+/=]/g : /\n/g, ''));
    const width = options.get('wrap') ?? '76';
    if (!/^\d+$/.test(width)) throw new Error(`invalid wrap size: '${width}'`);
    return Number(width) === 0 ? btoa(text) : btoa(text).replace(new RegExp(`.{1,${width}}`, 'g'), '$&\n');
  },
);
