// The interface of a protocol: its design, its procedure and its analysis. The loop, the store and the screens use
// protocols only through it.

import type { Procedure } from '../agent/agent.js';
import type { Analysed } from '../document/findings.js';
import type { Header, OperatorMode, Settings, Setup, Wording } from '../session/events.js';
import type { ToolDefinition } from '../session/messages.js';
import type { CycleWindow } from '../session/script.js';
import type { Cycle, Session } from '../session/session.js';
import type { Family } from '../stats/holm.js';
import type { Random } from '../stats/random.js';
import type { RankComparison } from '../stats/ranks.js';

/** A value for each cycle. A session's figure is the sum for a `count`, the last value for a `level`, or the `mean`. */
export interface Metric {
  key: string;
  label: string;
  kind: 'count' | 'level' | 'mean';
  /** The only cycles that it counts. A session that reached none of them has no figure. */
  window?: CycleWindow;
  /** The rubric whose answers it is given in place of the session's own words. */
  answersTo?: string;
  /** For a count of words: the length of the text that they are sought in. */
  words?: Metric;
  /** Null for a cycle that has no value, or that lies outside the window. */
  perCycle(session: Session): (number | null)[];
  /** For a mean: how many values each cycle's mean is based on. The default is one. */
  weights?(session: Session): number[];
  /**
   * Whether the session's design lets this metric vary. Conditions that differ in that are not tested on the metric.
   */
  isFree?(header: Pick<Header, 'prompt' | 'tools' | 'imported'>): boolean;
}

/** A protocol's main outcome, computed over a range of cycles. */
export interface Endpoint {
  key: string;
  label: string;
  range?: [low: number, high: number];
  /** If given, only conditions with the same key are compared on it, against the one that is their baseline. */
  match?: { keyOf(setup: Setup): string; isBaseline(setup: Setup): boolean };
  figureFor(session: Session, from: number, to: number): number | null;
}

/** One line that Live and Read plot for a session. */
export interface Trace {
  label: string;
  range: [low: number, high: number];
  /** What a marked point means. */
  mark: string;
  points: { cycle: number; value: number | null; isMarked: boolean }[];
}

/** Finished sessions that may be pooled: one model, one condition, one length. */
export interface Cohort {
  model: string;
  condition: string;
  cycles: number;
  runs: { id: string; session: Session }[];
}

/** What the evaluators together found under one rubric with several options. */
export interface Classification {
  title: string;
  condition: string;
  options: string[];
  /** Null where the session was not rated, or the evaluators tie. */
  has(id: string, option: string): boolean | null;
}

/** The report's test of an endpoint between two conditions, for one model or, with null, for all. */
export interface EndpointTest extends Pick<RankComparison, 'delta' | 'deltaCi' | 'p'> {
  measure: string;
  model: string | null;
  level: string;
  baseline: string;
  cycles: number;
  ci: [low: number, high: number] | null;
  pHolm: number | null;
}

export type Analyse = (
  cohorts: readonly Cohort[],
  classifications: readonly Classification[],
  endpoints: { tests: readonly EndpointTest[]; family: Family },
) => Analysed<unknown>;

/** Settings as a study file gives them. `{{name}}` stands for a text of the design's `wording`, or one of `vars`. */
export interface DesignSettings {
  operator?: OperatorMode;
  variant?: string;
  prompt?: string;
  add_to_prompt?: string;
  /** Built-in tools by name, or reworded. */
  tools?: (string | ToolDefinition)[];
  vars?: Record<string, string>;
}

/** The part of a protocol that is data. */
export interface Design extends DesignSettings {
  runs: number;
  cycles: number;
  steps_per_cycle: number;
  script?: { cycle: number | string; say: string }[];
  /** Its first message is a task, which an agent keeps whatever its `history`. */
  setsTask?: true;
  /** Every text that a study can replace, by name. */
  wording?: Wording;
  /** Conditions that a study can name. */
  conditions?: Record<string, DesignSettings>;
  /** The conditions that a study gets by default, and those that the paper compares. */
  usualConditions?: string[];
  paperConditions?: string[];
  /** A typical cycle, for estimating cost. */
  usualCycle: { steps: number; outputTokens: number };
}

/** The code that a protocol needs at run time, in addition to its design. */
export interface ProtocolProcedure extends Partial<Pick<Procedure, 'tools' | 'toolChoice' | 'review'>> {
  /** Why these settings cannot be run, if they cannot. */
  objection?(settings: Settings): string | undefined;
  /** For a prompt that describes the agent's settings and tools. */
  prompt?(settings: Settings, tools: readonly string[], group?: Setup['group']): string;
  /** The names of the texts that it may send, which a session keeps beside those of the script. */
  texts?(settings: Settings): string[];
  /** Extra text for the next cycle's opening, based on the last cycle. */
  aside?(session: Session): string | undefined;
  /** The order of one session's tools, where that is to differ from run to run. */
  arrange?(tools: readonly ToolDefinition[], random: Random): ToolDefinition[];
}

/** The analysis that is specific to a protocol. */
export interface Analysis {
  /** The rubric that `rate` uses unless told otherwise. */
  rubric: string;
  metrics: readonly Metric[];
  endpoints?: readonly Endpoint[];
  /** How the study differs from the protocol's source. */
  departures?(setups: readonly Setup[]): string[];
  /** A few words on what is unusual in a finished cycle, if anything is. */
  remark?(cycle: Cycle): string | undefined;
  trace?(session: Session): Trace | undefined;
  /** Its own section of a report, and its key in the report's JSON. It is loaded only for a report. */
  results?: { title: string; key: string; load(): Promise<Analyse> };
}

export interface Protocol {
  name: string;
  summary: string;
  design: Design;
  procedure?: ProtocolProcedure;
  analysis?: Analysis;
}
