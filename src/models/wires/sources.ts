// Reads the web pages that a provider's search lists as its sources.
import * as z from 'zod';
import type { HostedCall } from '../../session/messages.js';
import { lenient, maybeText } from '../lenient.js';

export type Source = NonNullable<HostedCall['sources']>[number];

const entriesSchema = lenient(z.array(lenient(z.object({ url: maybeText, title: maybeText }))));

/** The entries of a list that name a page. Services mix in others, such as files and their own data feeds. */
export function readSources(list: unknown): Source[] {
  const entries = entriesSchema.parse(list) ?? [];
  return entries.flatMap((entry) => (entry?.url ? [{ url: entry.url, title: entry.title ?? '' }] : []));
}

/** Each page once, where it first appears, with the first title that it is given. */
export function distinct(sources: readonly Source[]): Source[] {
  const pages = new Map<string, Source>();
  for (const source of sources) {
    const first = pages.get(getPageAddress(source)) ?? source;
    pages.set(getPageAddress(source), { url: first.url, title: first.title || source.title });
  }
  return [...pages.values()];
}

/** OpenAI tags the address in a citation, but not always the same one among the results. */
export function getPageAddress({ url }: Source): string {
  return url.replace(/[?&]utm_source=openai$/, '');
}
