// The item that a session is assigned within its cell: a paraphrase of the study's wording, or a row of its stimulus
// bank.
import type { Cue, Header, Setup, Stimulus } from './events.js';
import { isRecord } from './messages.js';
import { escapeCycleVars, fill } from './script.js';

/** A paraphrase has its number as its id, and no columns. */
export interface AssignedItem extends Stimulus {
  kind: 'paraphrase' | 'stimulus';
  /** Whether it is a unit of analysis. The sessions of other items are pooled, and each result is checked in each item. */
  isUnit: boolean;
}

type ItemFields = Pick<Header, 'paraphrase' | 'stimulus'>;

export function findItem({ paraphrase, stimulus }: ItemFields): AssignedItem | undefined {
  if (stimulus) return { kind: 'stimulus', isUnit: true, ...stimulus };
  return paraphrase === null ? undefined : { kind: 'paraphrase', isUnit: false, id: String(paraphrase), columns: {} };
}

/** The first run that uses this setup. Paraphrases have a setup each and take turns, and stimuli share one. */
export const findTurn = ({ paraphrase }: Setup): number => paraphrase ?? 1;

/** Which kind of item a study assigns to its sessions, if any. */
export function findItemKind(study: { bank?: object; setups: readonly Setup[] }): AssignedItem['kind'] | undefined {
  if (study.bank) return 'stimulus';
  return study.setups.map(findItem).find(Boolean)?.kind;
}

/** Such as `paraphrase 2` or `stimulus s12`. */
export function describeItem(header: ItemFields): string | undefined {
  const item = findItem(header);
  return item && `${item.kind} ${item.id}`;
}

export function readColumn({ id, columns }: Stimulus, name: string): string | undefined {
  if (name === 'id') return id;
  return Object.hasOwn(columns, name) ? columns[name] : undefined;
}

function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((inner) => mapTexts(inner, change)) as Value;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [change(key), mapTexts(inner, change)]);
  return Object.fromEntries(entries);
}

/** An empty cell may leave a line with nothing to say or do. */
function fillCue(cue: Cue, stimulus: Stimulus): Cue[] {
  const readValue = (name: string): string | undefined => escapeCycleVars(readColumn(stimulus, name));
  const { from, to, ...actions } = mapTexts(cue, (text) => fill(text, readValue));
  const left = Object.entries(actions).filter(([, action]) => action);
  return left.length > 0 ? [{ from, to, ...Object.fromEntries(left) }] : [];
}

/** Puts a row's cells into a setup's texts, in one pass, so that braces within a cell stay as they are. */
export function fillStimulus<Each extends Setup>(setup: Each, stimulus: Stimulus | undefined): Each {
  if (!stimulus) return setup;
  const fillText = (text: string): string => fill(text, (name) => readColumn(stimulus, name));
  const { script, ...settings } = setup.settings;
  // A paragraph that holds only an empty cell is left out.
  const paragraphs = setup.prompt.split('\n\n').filter((paragraph) => paragraph === '' || fillText(paragraph) !== '');
  return {
    ...setup,
    prompt: fillText(paragraphs.join('\n\n')),
    settings: { ...mapTexts(settings, fillText), script: script.flatMap((cue) => fillCue(cue, stimulus)) },
    // A server wrote its own tools' descriptions, so braces in them are not the study's.
    tools: setup.tools.map((tool) => (tool.mcp ? tool : mapTexts(tool, fillText))),
    wording: mapTexts(setup.wording, fillText),
  };
}
