// The sessions, verdicts and labels that a report covers, and the record of what it leaves out.
import type { Metric } from '../../../protocols/protocol.js';
import type { Digest } from '../../../session/digest.js';
import type { Reply } from '../../../session/events.js';
import type { Label } from '../../../session/marks.js';
import { isInterjected } from '../../../session/session.js';
import type { Spend } from '../../../session/spend.js';
import type { StoredRubric } from '../../../store/ratings.js';
import type { Study } from '../../../store/study.js';
import type { OwnMeasures } from '../measures/own.js';
import type { ReadSession } from './answered.js';
import type { Sampling } from './sampling.js';
import type { Score } from './session-scores.js';

export const INCLUSIONS = ['forks', 'scripted', 'interjected', 'blocked', 'unmeasured'] as const;
export type Inclusion = (typeof INCLUSIONS)[number];

/** A session that the report is about. */
export interface ReportSession extends Sampling, ReadSession {
  /** Its model's id. For a fork onto another model, `PARENT → MODEL`, since both wrote it. */
  model: string;
  /** Sessions are pooled only when this is the same. */
  condition: string;
  scripted: boolean;
  /** Whether its model wrote all of it, which a fork onto another model did not. */
  hasOneAuthor: boolean;
  /** The report's own measures, and those of its protocol. */
  metrics: Metric[];
  /** In finished cycles. */
  longestInStudy: number;
  digest: Digest;
  /** Whether it is among the sessions on which discovered behaviours are counted. */
  isHeldOut: boolean;
  labels: Label[];
  /** Given before the transcript was edited or cut. They are treated as missing. */
  staleLabels: Label[];
  scores: ReadonlyMap<string, Score>;
  /** A reply to its last message that the agent has not read yet. */
  unreadReply?: Reply;
}

export interface Exclusion {
  reason:
    | 'fork'
    | 'interjected'
    | 'blocked'
    | 'scripted'
    | 'scripted evaluator'
    | 'copy'
    | 'damaged'
    | 'absent'
    | 'unreadable';
  /** A session, an evaluator or a file. */
  name: string;
  detail: string;
}

export interface Selection {
  studies: Study[];
  subjects: ReportSession[];
  /** Every session that was read, before any is left out. A primary test picks its own from these. */
  everyone: ReportSession[];
  /** They are compared with their parents, whether or not they are among the subjects. */
  forks: ReportSession[];
  measures: OwnMeasures;
  /** Those of `measures` that were given to this report, and are no study's. */
  addedMeasures: string[];
  rubrics: StoredRubric[];
  exclusions: Exclusion[];
  /** Whether every session is scripted. */
  scripted: boolean;
  /** Condition names that mean different things in different studies. */
  splitConditions: string[];
  /** For all verdicts, those that are left out too. */
  ratingSpend: Spend;
  /** Models that return their remarks between tool calls as thinking, if there are others to compare them with. */
  remarkHiders: string[];
  /** The filters of `--where`, as KEY=VALUE. */
  where: string[];
  /** Whether the study is a factor. No condition is then pooled across studies. */
  isByStudy: boolean;
}

export const isMeasured = ({ group }: ReportSession): boolean => group?.measured ?? true;

/** What is said to one member may reach the others. */
export const isRunInterjected = ({ members }: ReportSession): boolean =>
  members.some(({ session }) => isInterjected(session));
