// The claims that analyses offer to a report's first page, which shows the few that matter most.
import { listSome } from '../text/suggest.js';
import { type Block, type Finding, sentences } from './blocks.js';

/** A finding as its analysis offers it. The report adds the section, and chooses by kind and then by `weight`. */
export interface Claim extends Omit<Finding, 'section'> {
  weight: number;
  /** The measure or rubric that it is about, so that one does not fill the page. */
  measure?: string;
}

export type PlacedClaim = Claim & Pick<Finding, 'section'>;

/** A heavier claim comes first. Add up to 1 to order claims that have the same weight. */
export const WEIGHT = {
  primary: 50,
  /** What the protocol or rubric was made to show. */
  headline: 40,
  /** A difference that is significant after Holm's correction. */
  clear: 30,
  /** What a rubric shows, in a study that is about something else. */
  aside: 27,
  /** A significant difference in a built-in metric, which the study did not ask for. */
  incidental: 24,
} as const;

/** `brief` is the warning in a few words, and `sessions` are the ids of the sessions that it is about. */
export function warn(brief: string, text: string, sessions: readonly string[] = []): Claim {
  const behind = sessions.length > 0 ? [{ label: 'affected', sessions: sessions.map((id) => ({ id })) }] : [];
  return { kind: 'warning', brief, text, table: null, behind, weight: WEIGHT.headline };
}

/** No warning unless there are `sessions`. Its text is `brief`, the consequence, the first few sessions, and any advice. */
export function warnOf(sessions: readonly string[], brief: string, consequence: string, advice = ''): Claim[] {
  const text = sentences(`${brief}, ${consequence}: ${listSome(sessions)}.`, advice);
  return sessions.length > 0 ? [warn(brief, text, sessions)] : [];
}

/** The output of one analysis: blocks for people to read, and the same figures for `--json`. */
export interface Analysed<Json> {
  blocks: Block[];
  json: Json;
  claims?: Claim[];
  /** How many tests of its own found nothing. */
  inconclusive?: number;
}
