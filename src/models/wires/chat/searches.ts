// Works out from a Chat Completions reply which web searches the provider ran.
import type { HostedCall } from '../../../session/messages.js';
import type { Attempt } from '../../attempt.js';
import { distinct, type Source } from '../sources.js';

/** A count above this is junk, and is not made into that many calls. */
const MAX_SEARCHES = 100;

/** OpenRouter shows no search call, only the pages that were cited and, with the usage, a count. */
export class SearchEvidence {
  readonly #sources: Source[] = [];
  #count: number | undefined;
  #shown = 0;

  constructor(private readonly emit: Attempt['emit']) {}

  get searches(): number {
    return Math.min(this.#count ?? Math.min(this.#sources.length, 1), MAX_SEARCHES);
  }

  add(cited: readonly Source[], count: number | undefined): void {
    this.#sources.push(...cited);
    this.#count = count ?? this.#count;
    for (; this.#shown < this.searches; this.#shown++) this.emit('call-name', 'web_search');
  }

  /** Nothing says which search found which page, so the first has them all. */
  calls(): HostedCall[] {
    return Array.from({ length: this.searches }, (_, position) => ({
      name: 'web_search',
      arguments: '{}',
      sources: position === 0 ? distinct(this.#sources) : [],
    }));
  }
}
