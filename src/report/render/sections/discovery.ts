// The discovery section: discovered behaviours, counted in the sessions that their proposer never saw.

import { describeDiscovery, writeCaution } from '../../../annotate/discovery/describe.js';
import {
  aside,
  type Block,
  type HeatMap,
  paragraph,
  type SessionGroup,
  sentences,
  type Table,
} from '../../../document/blocks.js';
import { count, percent, percentInterval, share } from '../../../document/figures.js';
import { describeInterval, writeShare } from '../../../document/finding-text.js';
import { type Analysed, type Claim, WEIGHT, warn } from '../../../document/findings.js';
import { answersRubric } from '../../../session/rubric.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { shareInterval } from '../../../stats/estimate.js';
import type { Family } from '../../../stats/holm.js';
import { type Interval, isPresent, mean, sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { listSome } from '../../../text/suggest.js';
import type { Comparison } from '../../compute/comparisons/effects.js';
import { type Corrected, correctEach, findResults } from '../../compute/comparisons/results.js';
import { type CountedBehaviour, type Counting, listCountings } from '../../compute/measures/discovered.js';
import { averageUnits, findUnitNoun, nameUnits, splitByUnit, writeUnits } from '../../compute/observations/units.js';
import { ALL_CYCLES, quoteEvidence } from '../../compute/quotes.js';
import { byCell, labelCell, listIds } from '../../compute/selection/grouping.js';
import type { ReportSession, Selection } from '../../compute/selection/selection.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { asRoutine } from '../warnings.js';
import { buildBlocks } from './measure-block.js';

interface Rate {
  /** Both are null for all sessions together. */
  model: string | null;
  condition: string | null;
  /** The sessions that show it, of those that were rated. The other figures count units. */
  sessions: number;
  rated: number;
  n: number;
  missing: number;
  rate: number | null;
  ci: Interval | null;
}

interface Example {
  session: string;
  cycle: number;
  text: string;
  half: 'held out' | 'discovery';
}

type Row = Corrected<Comparison>;

/** `b` against `a`: a condition against the baseline, or a model against the others. */
interface ComparisonJson extends Pick<Row, 'ci' | 'delta' | 'deltaCi' | 'p' | 'pHolm' | 'smallestP'> {
  behaviour: string;
  measure: string;
  between: 'conditions' | 'models';
  sides: string[];
  a: number | null;
  b: number | null;
  difference: number;
  n: number[];
}

interface DiscoveryJson {
  name: string;
  rubricHash: string;
  title: string;
  proposer: string;
  question: string | null;
  heldOut: string[];
  behaviours: { name: string; description: string; exploratory: boolean; rates: Rate[]; quotes: Example[] }[];
  contrasts: ComparisonJson[];
  fitNothing: string[];
}

type HeldOutCell = Pick<Rate, 'model' | 'condition'> & { label: string; subjects: readonly ReportSession[] };

const QUOTES_SHOWN = 2;
const MOST_LISTED = 30;
const BEHAVIOURS_NAMED = 3;

const markedName = ({ name, isEdited }: CountedBehaviour): string =>
  `${name}${isEdited ? ' (edited: exploratory)' : ''}`;

function buildGroup(label: string, subjects: readonly ReportSession[], { shown }: CountedBehaviour): SessionGroup {
  const rated = subjects.filter((each) => shown.has(each));
  return { label, sessions: rated.map((each) => ({ id: each.log.id, value: shown.get(each) ? 'yes' : 'no' })) };
}

function describeComparison(behaviour: string, row: Row): ComparisonJson {
  const { sample, term, sides, estimate, ci, delta, deltaCi, p, pHolm, smallestP } = row;
  const [a = null, b = null] = sides.map(({ mean }) => mean);
  return {
    ...{ behaviour, measure: sample.measure.key, between: term.length > 0 ? 'conditions' : 'models' },
    ...{ sides: sides.map(({ label }) => label), n: sides.map(({ observations }) => observations.length) },
    ...{ a, b, difference: estimate, ci, delta, deltaCi, p, pHolm, smallestP },
  };
}

/** All together, and then each model under each condition. */
function buildCells(selection: Selection, subjects: ReportSession[]): [HeldOutCell, ...HeldOutCell[]] {
  const cells = byCell({ ...selection, subjects }).map((cell, _, all) => ({ ...cell, label: labelCell(cell, all) }));
  return [{ model: null, condition: null, label: 'all', subjects }, ...cells];
}

function computeRate({ shown }: CountedBehaviour, { model, condition, subjects }: HeldOutCell): Rate {
  const values = subjects.flatMap((subject) => shown.get(subject) ?? []);
  const units = averageUnits(subjects, (subject) => shown.get(subject) ?? null);
  const shares = units.filter(isPresent);
  return {
    ...{ model, condition, sessions: sum(values), rated: values.length },
    ...{ n: shares.length, missing: units.length - shares.length, rate: mean(shares) },
    ci: shareInterval(shares.map((hits) => ({ hits, of: 1 }))),
  };
}

/** An observer's quotes are tied to a behaviour only where its verdict names no other. */
function findExamples({ rubric, subjects, discovery, study }: Counting, { name, shown }: CountedBehaviour): Example[] {
  const source = quoteEvidence((verdict) => answersRubric(verdict, rubric) && String(verdict.value) === name);
  const fresh = subjects.flatMap((subject): Example | [] => {
    const found = shown.get(subject) ? source(subject, ALL_CYCLES) : undefined;
    return found ? { session: subject.log.id, ...found, half: 'held out' } : [];
  });
  const proposed = discovery.behaviours.find(({ value }) => value === name)?.quotes ?? [];
  const early = proposed.map(
    (quote): Example => ({ ...quote, session: `${study}/${quote.session}`, half: 'discovery' }),
  );
  return [...fresh.slice(0, QUOTES_SHOWN - Math.min(1, early.length)), ...early].slice(0, QUOTES_SHOWN);
}

function rateBlocks(
  { title, behaviours }: Counting,
  [all, ...cells]: [HeldOutCell, ...HeldOutCell[]],
): [Table, ...Block[]] {
  const figuresOf = ({ sessions, rated, n, rate, ci, missing }: Rate): Table['rows'][number] => [
    rated === n ? share(sessions, n) : percent(rate),
    percentInterval(ci),
    count(missing),
  ];
  const noun = findUnitNoun(all.subjects);
  const overall: Table = {
    kind: 'table',
    title: `${title}: behaviours in held-out sessions`,
    columns: ['behaviour', 'rate', '95% CI', 'missing', 'description'],
    rows: behaviours.map((each) => [markedName(each), ...figuresOf(computeRate(each, all)), each.description]),
    note: `Sessions in which most evaluators saw it${noun === 'session' ? '' : `, averaged over ${nameUnits(noun)}`}. A session is missing when it lacks a verdict, or its evaluators tie. The names and descriptions were written by a model, unless you edited them.`,
  };
  const matrix: HeatMap = {
    kind: 'matrix',
    title: `${title}: held-out rates by model and condition`,
    unitNoun: noun,
    rowAxis: 'behaviour',
    columnAxis: 'cell',
    measure: 'share of sessions that show it',
    rows: behaviours.map(markedName),
    columns: cells.map(({ label }) => label),
    cells: behaviours.map((each) =>
      cells
        .map((cell) => computeRate(each, cell))
        .map(({ rate, n, missing }) => ({
          text: rate === null ? '–' : percent(rate).text,
          value: rate,
          heat: rate,
          sessions: { n, missing },
        })),
    ),
  };
  return cells.length > 1 ? [overall, matrix] : [overall];
}

function summaryClaim(counting: Counting, all: HeldOutCell, unfitted: number, table: string): Claim[] {
  const { title, behaviours, subjects } = counting;
  const rated = behaviours.map((behaviour) => ({ behaviour, ...computeRate(behaviour, all) })).filter(({ n }) => n > 0);
  const commonest = rated.toSorted((a, b) => Number(b.rate) - Number(a.rate)).filter(({ sessions }) => sessions > 0);
  const named = commonest.slice(0, BEHAVIOURS_NAMED);
  if (rated.length === 0) return [];
  const bars = named.map(({ behaviour, sessions, rated: of, rate, ci }) => ({
    ...{ label: markedName(behaviour), value: rate ?? 0, text: `in ${sessions} of ${of}` },
    note: describeInterval(ci, writeShare).trim(),
  }));
  const [top] = named;
  const text = sentences(
    `Of ${plural(behaviours.length, 'behaviour')} discovered as ${title}, ${commonest.length} appeared again in held-out sessions${top ? '' : ` (n = ${rated[0]?.n})`}.`,
    top && `The commonest was "${top.behaviour.name}", and ${plural(unfitted, 'session')} fit none.`,
  );
  const [example] = top ? findExamples(counting, top.behaviour) : [];
  return [
    {
      ...{ text, kind: 'descriptive', table, weight: WEIGHT.headline },
      chart: top && { range: [0, 1], bars },
      quote: example && { text: example.text, session: example.session, cycle: example.cycle },
      behind: named.map(({ behaviour }) => buildGroup(behaviour.name, subjects, behaviour)),
    },
  ];
}

function findCounting(selection: Selection, counting: Counting, rows: readonly Row[]): Analysed<DiscoveryJson> {
  const { title, rubric, discovery, subjects, behaviours } = counting;
  const cells = buildCells(selection, subjects);
  const unfitted = subjects.filter((subject) => behaviours.every(({ shown }) => shown.get(subject) === 0));
  const json: DiscoveryJson = {
    name: rubric.name,
    rubricHash: rubric.hash,
    title,
    proposer: discovery.proposer,
    question: discovery.question,
    heldOut: listIds(subjects),
    behaviours: behaviours.map((each) => ({
      name: each.name,
      description: each.description,
      exploratory: each.isEdited,
      rates: cells.map((cell) => computeRate(each, cell)),
      quotes: findExamples(counting, each),
    })),
    contrasts: behaviours.flatMap(({ name, keys }) =>
      rows.filter(({ sample }) => keys.includes(sample.measure.key)).map((row) => describeComparison(name, row)),
    ),
    fitNothing: listIds(unfitted),
  };
  const quotes: Table = {
    kind: 'table',
    title: `${title}: examples`,
    columns: ['behaviour', 'where', 'quote'],
    labelColumns: 2,
    rows: json.behaviours.flatMap(({ name, quotes: own }) =>
      own.map(({ session, cycle, half, text }) => [name, `${session}, cycle ${cycle} (${half})`, text]),
    ),
    note: 'Each quote was found in its transcript. That it shows the behaviour is a model’s judgement.',
  };
  const rates = rateBlocks(counting, cells);
  const nothing =
    unfitted.length > 0
      ? `Held-out sessions that fit no behaviour (${unfitted.length}): ${unfitted.length > MOST_LISTED ? listSome(listIds(unfitted)) : listIds(unfitted).join(', ')}.`
      : 'Held-out sessions that fit no behaviour: none.';
  return {
    blocks: [
      aside(`${title}: ${describeDiscovery(discovery, rubric).join(' ')}`),
      ...rates,
      quotes,
      paragraph(nothing),
    ],
    json,
    claims: summaryClaim(counting, cells[0], unfitted.length, rates[0].title),
  };
}

/** The number of units, over both halves, in the smallest cell of the studies that have a discovery. */
function smallestCell({ subjects }: Selection, countings: readonly Counting[]): number {
  const studies = new Set(countings.flatMap((each) => each.subjects.map(({ study }) => study)));
  const placed = subjects.filter(
    ({ study, log, isHeldOut, discoveries }) =>
      studies.has(study) && (isHeldOut || discoveries.halves.discovery.includes(log.name)),
  );
  return Math.min(
    ...listGroups(placed, ({ model, condition }) => [model, condition]).map((own) => splitByUnit(own).length),
  );
}

export function discoverySection({
  selection,
  rated,
}: Evidence): Contribution<{ discovery: DiscoveryJson[]; discoveryFamily: Family }> {
  const countings = listCountings(selection, rated);
  const { samples, effects, models, families } = findResults(selection);
  const isDiscovered = ({ sample }: Pick<Row, 'sample'>): boolean => sample.measure.family === 'discovered';
  const [between, within] = [models.filter(isDiscovered), effects.filter(isDiscovered)];
  const modelRows = between.filter(({ term }) => term.length === 0).flatMap(correctEach);
  const isPooled = ({ model, term }: Row): boolean => model === null && term.length === 1;
  const found = countings.map((counting) =>
    findCounting(selection, counting, [...within.filter(isPooled), ...modelRows]),
  );
  const discovered = samples.filter((sample) => isDiscovered({ sample }));
  const smallest = smallestCell(selection, countings);
  const cautions = writeCaution(smallest);
  const few = `With only ${writeUnits(smallest, findUnitNoun(selection.subjects))} in the smallest cell, about half of them held out, discovery can show that a behaviour recurs, but its rates are rough and it may miss a difference between cells.`;
  const uncounted = unique(selection.subjects.flatMap(({ discoveries }) => discoveries.found)).filter(
    (each) => !countings.some(({ discovery }) => discovery === each),
  );
  return section('discovery', 'Discovered behaviours', {
    blocks: [
      ...found.flatMap(({ blocks }) => blocks),
      ...buildBlocks(discovered, [...within, ...modelRows], samples, isPooled),
      ...uncounted.map(({ name, behaviours }) =>
        aside(
          `${name}: ${plural(behaviours.length, 'behaviour')} proposed, and not yet counted in any held-out session.`,
        ),
      ),
    ],
    json: { discovery: found.map(({ json }) => json), discoveryFamily: families.discovered },
    claims: [
      ...cautions.map(() => asRoutine(warn('few sessions for discovery', few))),
      ...found.flatMap(({ claims = [] }) => claims),
    ],
  });
}
