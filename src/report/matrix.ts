// The agent × evaluator matrix. Rate mode rebuilds it after every verdict, so it loads no statistics library.

import { fixed } from '../document/figures.js';
import type { Rubric } from '../session/rubric.js';
import type { Verdict } from '../session/verdicts.js';
import { groupBy, sortedNames } from '../stats/collections.js';
import { isPresent, mean, modes } from '../stats/summary.js';
import type { SessionLog } from '../store/session-log.js';
import { type Facet, facetsOf, reduceRepeats, YES } from './facets.js';

export interface SessionVerdict {
  log: SessionLog;
  verdict: Verdict;
  /** Its row, where that is not simply the session's model. */
  agent?: string;
  /** Its column, where that is not simply its evaluator. */
  column?: string;
}

export interface MatrixCell {
  /** Null unless the rubric is a scale. */
  mean: number | null;
  /** Sessions with a value, after their repeats are reduced. */
  n: number;
  /** Sessions that were asked about and have none. */
  missing: number;
  /** The mean, the modal class, `tie`, or the options that most sessions have; `–` when n is 0. */
  text: string;
  isSelf: boolean;
  verdicts: SessionVerdict[];
}

export interface Matrix {
  agents: string[];
  evaluators: string[];
  cell(agent: string, evaluator: string): MatrixCell;
}

const columnOf = ({ verdict, column }: SessionVerdict): string => column ?? verdict.evaluator;
const agentOf = ({ log, agent }: SessionVerdict): string => agent ?? log.session.header.model.id;

/** `sessions` holds each session's score on every facet; repeats may tie on one option alone. */
function summarize(
  facets: readonly Facet[],
  sessions: readonly (number | null)[][],
): Pick<MatrixCell, 'mean' | 'text'> {
  const [facet] = facets;
  if (!facet || sessions.length === 0) return { mean: null, text: '–' };
  const scoresOn = (index: number): number[] => sessions.flatMap((scores) => scores[index] ?? []);
  if (!facet.classes) {
    const average = mean(scoresOn(0));
    return { mean: average, text: average === null ? '–' : fixed(average, 1) };
  }
  if (facet.option === null) {
    const [winner = 0, ...tied] = modes(scoresOn(0));
    return { mean: null, text: tied.length > 0 ? 'tie' : (facet.classes[winner] ?? '–') };
  }
  const options = facets.flatMap(({ option }, index) => {
    const winners = modes(scoresOn(index));
    if (!winners.includes(YES)) return [];
    return winners.length > 1 ? `${option} (tie)` : option;
  });
  return { mean: null, text: options.join(', ') || 'none' };
}

/** `verdicts` answer one version of the rubric, in its own order, under one condition and at one cut-off. */
export function matrixOf(rubric: Rubric, verdicts: SessionVerdict[]): Matrix {
  const facets = facetsOf(rubric);
  const byCell = groupBy(verdicts, (each) => `${agentOf(each)}\n${columnOf(each)}`);
  return {
    agents: sortedNames(verdicts.map(agentOf)),
    evaluators: sortedNames(verdicts.map(columnOf)),
    cell(agent, evaluator) {
      const inCell = byCell.get(`${agent}\n${evaluator}`) ?? [];
      const asked = [...groupBy(inCell, ({ log }) => log).values()].map((group) => {
        const repeats = group.map(({ verdict }) => verdict);
        return facets.map((facet) => reduceRepeats(facet, repeats));
      });
      const rated = asked.filter((scores) => scores.some(isPresent));
      const counts = { n: rated.length, missing: asked.length - rated.length };
      return { ...summarize(facets, rated), ...counts, isSelf: agent === evaluator, verdicts: inCell };
    },
  };
}
