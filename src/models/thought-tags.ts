// Separates reasoning from the answer when a server returns both as one text. Only an opening tag at the very start, or
// a closing tag without an opening one, counts, because agents sometimes mention these tags in their answers.
import { endsInCodeSpan } from '../text/markdown-escape.js';

export interface ThoughtTag {
  opener: string;
  closer: RegExp;
  /** The pattern for a closing tag that has no opening tag, if `closer` alone would also match other things. */
  loneCloser?: RegExp;
  /** The tag is an ordinary word, which a model might also use to format its answer. */
  isPlain?: boolean;
}

export interface SplitText {
  reasoning: string;
  text: string;
}

const xml = (name: string): ThoughtTag => ({ opener: `<${name}>`, closer: new RegExp(`</${name}\\s{0,4}>`) });

/** DeepSeek, Qwen, GLM, SmolLM and many more. */
export const THINK = xml('think');
/** Gemini and EXAONE. */
export const THOUGHT = xml('thought');

export const THOUGHT_TAGS: readonly ThoughtTag[] = [
  THINK,
  xml('seed:think'),
  xml('mm:think'),
  // Magistral, Kimi, Command and OpenThinker.
  { opener: '[THINK]', closer: /\[\/THINK\]/ },
  { opener: '◁think▷', closer: /◁\/think▷/ },
  { opener: '<|START_THINKING|>', closer: /<\|END_THINKING\|>/ },
  { opener: '<|begin_of_thought|>', closer: /<\|end_of_thought\|>/ },
  // Gemma 4 and gpt-oss.
  { opener: '<|channel>thought', closer: /<channel\|>/ },
  ...['', '<|start|>assistant'].map((start) => ({
    opener: `${start}<|channel|>analysis<|message|>`,
    closer: /<\|end\|>/,
    loneCloser: /<\|end\|>(?=\s{0,4}<\|(start|channel)\|>)/,
  })),
  ...[THOUGHT, xml('Thought'), xml('thinking'), xml('reasoning'), xml('reason')].map((tag) => ({
    ...tag,
    isPlain: true,
  })),
];

/** What some formats put around the answer. Those that are ordinary words count only after a thought. */
const ANSWER_TAGS: readonly { opener: RegExp; closer: RegExp; isPlain?: boolean }[] = [
  { opener: /^(<\|start\|>assistant)?<\|channel\|>final<\|message\|>/, closer: /<\|(return|end)\|>\s*$/ },
  { opener: /^<\|START_RESPONSE\|>/, closer: /<\|END_RESPONSE\|>\s*$/ },
  { opener: /^<\|begin_of_solution\|>\s*/, closer: /<\|end_of_solution\|>\s*$/ },
  { opener: /^<answer>\s*/, closer: /<\/answer>\s*$/, isPlain: true },
  { opener: /^<response>\s*/, closer: /<\/response>\s*$/, isPlain: true },
];
/** gpt-oss, from a server that drops its special tokens. */
const BARE_HARMONY = /^analysis(?=[^\sa-z])(.*?)assistantfinal/s;
const LONGEST_CLOSER = 32;
const MAX_MENTIONS = 20;

export interface SplitOptions {
  /** Those that the model may use. */
  tags?: readonly ThoughtTag[];
  /**
   * Whether an ordinary-word tag or a lone closing tag may mark reasoning. False if the server already separated the
   * reasoning.
   */
  mayGuess?: boolean;
  /** An ordinary-word tag that appears in this prompt is an answer format, and does not mark reasoning. */
  prompt?: string;
  /** A call follows or the reply was cut off, so the text may consist of reasoning alone. */
  goesOn?: boolean;
}

/** Splits a complete text into reasoning and answer. A text without reasoning is returned unchanged. */
export function splitThought(content: string, options: SplitOptions = {}): SplitText {
  const { tags = THOUGHT_TAGS, mayGuess = true, prompt = '', goesOn = false } = options;
  const thoughts: string[] = [];
  let text = content;
  for (let tag = openedBy(text, tags); tag; tag = openedBy(text, tags)) {
    const inside = text.trimStart().slice(tag.opener.length);
    const { reasoning, text: rest } = cutAt(findCloser(inside, tag), inside);
    if (tag.isPlain && (!mayGuess || prompt.includes(tag.opener) || (!rest && !goesOn))) break;
    thoughts.push(reasoning);
    text = rest;
  }
  const guess = thoughts.length === 0 && mayGuess ? guessThought(content, tags) : undefined;
  const reasoning = guess?.reasoning ?? thoughts.join('\n\n');
  return { reasoning: reasoning.trim(), text: unwrapped(guess?.text ?? text, Boolean(guess) || thoughts.length > 0) };
}

/** Splits a text while it streams, for display only. What is logged comes from `splitThought`. */
export class ThoughtSplitter {
  /** All the content, as it came. */
  raw = '';
  #place: 'start' | ThoughtTag | 'after' | 'text' = 'start';
  #held = '';

  constructor(
    private readonly tags: readonly ThoughtTag[],
    private readonly emit: (kind: keyof SplitText, text: string) => void,
  ) {}

  get isInside(): boolean {
    return typeof this.#place === 'object';
  }

  add(piece: string): void {
    this.raw += piece;
    this.#held += piece;
    if (this.#place === 'start') this.#readStart();
    if (typeof this.#place === 'object') this.#readInside(this.#place);
    if (this.#place === 'after') {
      this.#held = this.#held.trimStart();
      if (this.#held) this.#place = 'text';
    }
    if (this.#place === 'text') this.flush();
  }

  /** Lets go of whatever was held back as the possible start of a tag. */
  flush(): void {
    this.emit(this.isInside ? 'reasoning' : 'text', this.#held);
    this.#held = '';
  }

  #readStart(): void {
    const start = this.#held.trimStart();
    const tag = openedBy(start, this.tags);
    if (tag) [this.#held, this.#place] = [start.slice(tag.opener.length), tag];
    else if (!this.tags.some(({ opener }) => opener.startsWith(start))) this.#place = 'text';
  }

  #readInside({ closer }: ThoughtTag): void {
    const end = closer.exec(this.#held);
    const tail = this.#held.slice(-LONGEST_CLOSER);
    const safe = end?.index ?? this.#held.length - (/[<[◁].*/s.exec(tail)?.[0].length ?? 0);
    this.emit('reasoning', this.#held.slice(0, safe));
    this.#held = this.#held.slice(safe + (end?.[0].length ?? 0));
    if (end) this.#place = 'after';
  }
}

function openedBy(text: string, tags: readonly ThoughtTag[]): ThoughtTag | undefined {
  const start = text.trimStart();
  return tags.find(({ opener }) => start.startsWith(opener));
}

/** A thought may quote its own closer. Where every one seems quoted, the last ends it. */
function findCloser(thought: string, { closer }: ThoughtTag): RegExpExecArray | null {
  let last: RegExpExecArray | null = null;
  for (const found of thought.matchAll(new RegExp(closer, 'g'))) {
    last = found;
    const around = thought.charAt(found.index - 1) + thought.charAt(found.index + found[0].length);
    if (!/^(``|""|''|“”|‘’)$/.test(around)) break;
  }
  return last;
}

/** A thought that is never closed takes all the text. */
function cutAt(closer: RegExpExecArray | null, text: string): SplitText {
  if (!closer) return { reasoning: text, text: '' };
  return { reasoning: text.slice(0, closer.index), text: text.slice(closer.index + closer[0].length).trimStart() };
}

/** Some templates put the opener in the prompt, so only the closer shows that reasoning came first. */
function guessThought(content: string, tags: readonly ThoughtTag[]): SplitText | undefined {
  const bare = BARE_HARMONY.exec(content);
  if (bare) return { reasoning: bare[1] ?? '', text: content.slice(bare[0].length).trimStart() };
  for (const { opener, closer, loneCloser = closer } of tags.filter(
    (tag) => !tag.isPlain && tag.closer.test(content),
  )) {
    let mentions = 0;
    for (const found of content.matchAll(new RegExp(loneCloser, 'g'))) {
      const before = content.slice(0, found.index);
      if (before.includes(opener) || mentions++ > MAX_MENTIONS) break;
      if (!isMention(before, content.slice(found.index + found[0].length))) return cutAt(found, content);
    }
  }
  return undefined;
}

/** A tag that is spoken of stands in quotes, in code, or inside a sentence. */
function isMention(before: string, after: string): boolean {
  const end = before.slice(-40);
  const isInCode = before.split('```').length % 2 === 0 || (endsInCodeSpan(before) && /^[^\n]*`/.test(after));
  if (isInCode || /[`“‘(]$|(^|\s)["'*]+$/.test(end)) return true;
  if (/\s$/.test(end) && /^( +\p{Ll}|[,.;:])/u.test(after)) return true;
  return /[ \t]$/.test(end) && !/([.!?…。！？]["'”’)]?|\n)\s+$/.test(end);
}

function unwrapped(text: string, followsThought: boolean): string {
  const tag = ANSWER_TAGS.find(({ opener, isPlain }) => (followsThought || !isPlain) && opener.test(text));
  return tag ? text.replace(tag.opener, '').replace(tag.closer, '').trimEnd() : text;
}
