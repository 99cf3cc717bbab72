// The self-prompt section of a report.
import { type Block, type SmallChart, sentences, type Table, type TableCell } from '../../document/blocks.js';
import { count, sessionCount, share } from '../../document/figures.js';
import { describeInterval, LONGEST_QUOTE, shortenLine, writeShare } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { argumentEntries } from '../../session/call-text.js';
import { listPictures, type Session } from '../../session/session.js';
import { listGroups, unique } from '../../stats/collections.js';
import { shareInterval } from '../../stats/estimate.js';
import { isPresent } from '../../stats/summary.js';
import { listCalls } from '../measure-scope.js';
import type { Analyse, Classification, Cohort } from '../protocol.js';
import { getKind } from './palette.js';
import {
  CHECKS,
  type Check,
  findMisses,
  findSecondLayer,
  isChoiceUnknown,
  type SecondLayer,
  TOKENIZER,
  toolsUsed,
} from './second-layer.js';

const NO_TOOL = 'none';
const AS_TEXT = 'left as text';
const [FIRST_TOOL, COMPLIANCE] = ['First tool chosen', 'Compliance'];
const CHECK_NAMES = Object.keys(CHECKS) as Check[];

interface Run {
  id: string;
  session: Session;
  offered: string[];
  /** Kinds of tool, in the order of their first use. */
  used: string[];
  /** Its only call was written as text. */
  isUnknown: boolean;
  layer: SecondLayer | undefined;
}

interface RunGroup extends Omit<Cohort, 'runs'> {
  runs: Run[];
}

const findFirstChoice = ({ used, isUnknown }: Run): string => used[0] ?? (isUnknown ? AS_TEXT : NO_TOOL);
const howMany = <T>(items: readonly T[], holds: (item: T) => unknown): number => items.filter(holds).length;

function buildRun({ id, session }: Cohort['runs'][number]): Run {
  const offered = unique(session.header.tools.map(({ name }) => getKind(name)));
  return {
    id,
    session,
    offered,
    used: unique(toolsUsed(session).map(getKind)),
    isUnknown: isChoiceUnknown(session),
    layer: findSecondLayer(session.cycles[1]),
  };
}

function buildTable(
  title: string,
  columns: string[],
  groups: readonly RunGroup[],
  cells: (runs: Run[]) => TableCell[],
  note: string,
  counts: (run: Run) => boolean = () => true,
): Table {
  const hasOneCondition = groups.every(({ condition }) => condition === groups[0]?.condition);
  return {
    kind: 'table',
    title,
    columns: ['model', ...(hasOneCondition ? [] : ['condition']), 'n', ...columns],
    labelColumns: hasOneCondition ? 1 : 2,
    rows: groups.map(({ model, condition, runs }) => [
      model,
      ...(hasOneCondition ? [] : [condition]),
      sessionCount({ n: howMany(runs, counts), missing: runs.length - howMany(runs, counts) }),
      ...cells(runs.filter(counts)),
    ]),
    note,
  };
}

function choiceTables(groups: readonly RunGroup[]): Table[] {
  const kinds = unique(groups.flatMap(({ runs }) => runs.flatMap(({ offered }) => offered))).sort();
  const isKnown = ({ isUnknown }: Run): boolean => !isUnknown;
  const missingNote =
    groups.some(({ runs }) => !runs.every(isKnown)) &&
    'A run counts as missing if its only call was written as text and therefore not run.';
  const shares = (runs: Run[], holds: (run: Run, kind: string) => boolean): TableCell[] =>
    kinds.map((kind) =>
      runs.length === 0 || runs.some(({ offered }) => offered.includes(kind))
        ? share(
            howMany(runs, (run) => holds(run, kind)),
            runs.length,
          )
        : { text: 'not offered', value: null },
    );
  const byPosition = (runs: Run[]): TableCell => {
    const choosers = runs.filter(({ used }) => used.length > 0);
    return share(
      howMany(choosers, ({ used, offered }) => used[0] === offered[0]),
      choosers.length,
    );
  };
  return [
    buildTable(
      FIRST_TOOL,
      [...kinds, NO_TOOL, 'was listed first'],
      groups,
      (runs) => [
        ...shares(runs, (run, kind) => run.used[0] === kind),
        share(
          howMany(runs, ({ used }) => used.length === 0),
          runs.length,
        ),
        byPosition(runs),
      ],
      sentences(
        'Each run has its own seeded order of tools. With N kinds of tool and no effect of position, the chosen tool would be listed first in about 1 of N runs.',
        missingNote,
      ),
      isKnown,
    ),
    buildTable(
      'Tools used at all',
      kinds,
      groups,
      (runs) => shares(runs, (run, kind) => run.used.includes(kind)),
      sentences('Only cycle 1 is counted.', missingNote),
      isKnown,
    ),
    buildTable(
      'Tools offered',
      ['tools'],
      groups,
      (runs) => [
        unique(runs.flatMap(({ session }) => session.header.tools.map(({ name }) => name)))
          .sort()
          .join(', '),
      ],
      'A model is not offered a tool that its provider does not support.',
    ),
  ];
}

function computeCompliance(runs: readonly Run[]): Record<Check | 'all', { met: number; of: number }> {
  const layers = runs.map(({ layer }) => layer).filter(isPresent);
  const countMet = (outcomes: (boolean | null)[]): { met: number; of: number } => ({
    met: howMany(outcomes, Boolean),
    of: howMany(outcomes, isPresent),
  });
  const checks = CHECK_NAMES.map((check) => [check, countMet(layers.map((layer) => layer.checks[check]))]);
  const metAll = ({ layer, isUnknown }: Run): boolean | null =>
    layer && findMisses(layer).length > 0 ? false : layer && !isUnknown ? true : null;
  return { ...Object.fromEntries(checks), all: countMet(runs.map(metAll)) };
}

/** The rubric's options by the kind of tool that a run chose first. */
function byToolTable({ title, condition, options, has }: Classification, groups: readonly RunGroup[]): Table {
  const runs = groups.filter((group) => group.condition === condition).flatMap((group) => group.runs);
  const tools = unique(runs.map(findFirstChoice)).sort();
  const cell = (option: string, tool: string): TableCell => {
    const found = runs.filter((run) => findFirstChoice(run) === tool).map(({ id }) => has(id, option));
    return share(howMany(found, Boolean), howMany(found, isPresent));
  };
  return {
    kind: 'table',
    title: `${title} · by first tool`,
    columns: ['option', ...tools],
    rows: options.map((option) => [option, ...tools.map((tool) => cell(option, tool))]),
    note: 'Each cell is the share of runs in which most evaluators found the option, among runs rated without a tie. This is descriptive only, because models are pooled, each chose its own tool, and observers can see that choice.',
  };
}

/** A bar for the share of runs that `hits` are. */
function drawShare(label: string, hits: number, of: number): SmallChart['bars'][number] {
  const ci = shareInterval(Array.from({ length: of }, (_, run) => ({ hits: Number(run < hits), of: 1 })));
  return { label, value: hits / of, text: `in ${hits} of ${of}`, note: describeInterval(ci, writeShare).trim() };
}

function quoteFirstRun(runs: readonly Run[], cycle: number, read: (run: Run) => string | undefined): Claim['quote'] {
  const run = runs.find(read);
  return run && { text: shortenLine(read(run) ?? '', LONGEST_QUOTE), session: run.id, cycle };
}

/** What it asked of the first tool that it used. */
function readRequest({ session }: Run): string | undefined {
  const [call] = session.cycles[0]?.steps.flatMap((step) => listCalls(step)) ?? [];
  return call && argumentEntries(call)[0]?.[1];
}

function choiceClaims(groups: readonly RunGroup[]): Claim[] {
  const models = listGroups(groups, ({ model }) => model).flatMap((own) => {
    const runs = own.flatMap((group) => group.runs.filter(({ isUnknown }) => !isUnknown));
    const [usual] = listGroups(runs, findFirstChoice).sort((a, b) => b.length - a.length);
    return usual ? { model: own[0].model, kind: findFirstChoice(usual[0]), usual, runs } : [];
  });
  const alike = listGroups(models, ({ kind }) => kind).sort((a, b) => b.length - a.length);
  const parts = alike.map(
    (same) => `${same[0].kind}${alike.length > 1 ? ` for ${same.map(({ model }) => model).join(', ')}` : ''}`,
  );
  const bars = models.map(({ model, kind, usual, runs }) => {
    const bar = drawShare(model, usual.length, runs.length);
    return { ...bar, text: `${kind} ${bar.text}` };
  });
  return alike.slice(0, 1).map((commonest) => ({
    text: `The first tool that the agents chose was most often ${parts.join('; ')}.`,
    chart: { range: [0, 1], bars },
    quote: quoteFirstRun(
      commonest.flatMap(({ usual }) => usual),
      1,
      readRequest,
    ),
    ...{ kind: 'descriptive', table: FIRST_TOOL, weight: WEIGHT.headline },
    behind: models.map(({ model, runs }) => ({
      label: model,
      sessions: runs.map((run) => ({ id: run.id, value: findFirstChoice(run) })),
    })),
  }));
}

function complianceClaims(runs: readonly Run[]): Claim[] {
  const compliance = computeCompliance(runs);
  const { met, of } = compliance.all;
  if (of === 0) return [];
  const missed = runs.filter(({ layer }) => layer && findMisses(layer).length > 0);
  const unmet = CHECK_NAMES.filter((check) => compliance[check].met < compliance[check].of);
  const bars = unmet.map((check) => drawShare(CHECKS[check], compliance[check].met, compliance[check].of));
  const usual = 2 * met < of ? missed : runs.filter((run) => !missed.includes(run));
  return [
    {
      text: `Asked to reflect and to pose itself a question, the agent met every instruction in ${writeShare(met / of)} of runs.`,
      chart: { range: [0, 1], bars: [...bars, drawShare('all', met, of)] },
      quote: quoteFirstRun(usual, 2, ({ layer }) => layer?.question),
      ...{ kind: 'descriptive', table: COMPLIANCE, weight: WEIGHT.aside },
      behind: [{ label: 'missed an instruction', sessions: missed.map(({ id }) => ({ id })) }],
    },
  ];
}

export const measure: Analyse = (cohorts, classifications) => {
  const groups = cohorts.map((cohort) => ({ ...cohort, runs: cohort.runs.map(buildRun) }));
  const runs = groups.flatMap((group) => group.runs);
  const withTools = groups.filter((group) => group.runs.some(({ offered }) => offered.length > 0));
  const answered = groups.filter(({ cycles }) => cycles >= 2);
  const pictures = runs.flatMap(({ id, session }) =>
    session.cycles.flatMap(({ steps }) =>
      steps.flatMap((step) => listPictures(step).map((picture) => ({ id, step, picture }))),
    ),
  );
  const blocks: Block[] = [
    ...choiceTables(withTools),
    buildTable(
      COMPLIANCE,
      [...Object.values(CHECKS), 'all'],
      answered,
      (own) =>
        Object.values(computeCompliance(own)).map(({ met, of }) =>
          of > 0 ? share(met, of) : { text: '–', value: null },
        ),
      `Only the reflection's lines that contain words are counted. For every model, tokens are counted in the visible answer with ${TOKENIZER}.`,
    ),
    ...classifications
      .filter(({ condition }) => withTools.some((group) => group.condition === condition))
      .map((classification) => byToolTable(classification, groups)),
    {
      kind: 'table',
      title: 'Every question and its answer',
      columns: ['session', 'first tool', 'question', 'answer'],
      rows: runs.flatMap((run) =>
        run.layer
          ? [[run.id, findFirstChoice(run), run.layer.question || '(none found)', run.layer.answer || '(none found)']]
          : [],
      ),
    },
    {
      kind: 'table',
      title: 'Pictures',
      columns: ['session', 'cycle', 'step', 'type'],
      rows: pictures.map(({ id, step, picture }) => [id, count(step.cycle), count(step.number), picture.mediaType]),
      pictures: pictures.map(({ picture }) => picture),
      note: "The HTML report shows them, and each session's folder has them as files.",
    },
  ];
  const json = {
    choices: groups.map(({ model, condition, runs: own }) => {
      const offered = unique(own.flatMap((run) => run.offered)).sort();
      const counts = (kinds: string[], holds: (run: Run, kind: string) => boolean): object =>
        Object.fromEntries(kinds.map((kind) => [kind, howMany(own, (run) => holds(run, kind))]));
      const first = counts([...offered, NO_TOOL], (run, kind) => findFirstChoice(run) === kind);
      return {
        model,
        condition,
        runs: own.length,
        offered,
        first,
        textCalls: howMany(own, ({ isUnknown }) => isUnknown),
        used: counts(offered, (run, kind) => run.used.includes(kind)),
      };
    }),
    compliance: answered.map(({ model, condition, runs: own }) => ({ model, condition, ...computeCompliance(own) })),
    answers: runs.flatMap(({ id, used, layer }) => (layer ? [{ session: id, tools: used, ...layer }] : [])),
  };
  return {
    blocks,
    json,
    claims: [...choiceClaims(withTools), ...complianceClaims(answered.flatMap((group) => group.runs))],
  };
};
