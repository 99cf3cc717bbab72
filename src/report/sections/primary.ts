// The primary test. It alone can confirm anything, since it was chosen before there were results to choose from.
import {
  aside,
  type Block,
  type Effect,
  paragraph,
  type SessionGroup,
  sentences,
  type Table,
} from '../../document/blocks.js';
import { pCell } from '../../document/contrast-text.js';
import { count, decimal, digitsFor, fixed, interval } from '../../document/figures.js';
import { isClear, pText } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { measureNamesOf } from '../../protocols/measures.js';
import { termsOf } from '../../stats/factorial.js';
import { SIGNIFICANT, withHolm } from '../../stats/holm.js';
import { type Interval, sum } from '../../stats/summary.js';
import type { Study } from '../../store/study.js';
import { plural, shellWord } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { betweenModels, comparedIn } from '../effects/between-models.js';
import { type Estimated, estimateTerm } from '../effects/estimate.js';
import {
  ALL_MODELS,
  behindOf,
  chartFrame,
  chartRow,
  modelsBehind,
  termLabel,
  whyNoInterval,
} from '../effects/exhibits.js';
import { departuresFrom, isPrimary, isPrimaryMeasure, MODEL, type Primary } from '../effects/primary.js';
import { type Sample, samplesOf, titleOf } from '../effects/sample.js';
import { effectSentence, leavingText, modelsSentence, unlikeModelsText } from '../effects/wording.js';
import { stemOf } from '../measures/measure.js';
import { type Contribution, type Evidence, section } from '../section.js';

interface TestJson {
  /** Null when models are compared. */
  level: string | null;
  estimate: number | null;
  ci: Interval | null;
  p: number | null;
  /** Over the factor's later levels. */
  pHolm: number | null;
  n: number;
  isConfirmed: boolean;
}

export interface PrimaryJson extends Primary {
  study: string;
  /** Why it no longer counts as confirmatory, if it does not. */
  departures: string[];
  tests: TestJson[];
}

interface Test extends Omit<TestJson, 'pHolm' | 'isConfirmed'> {
  exhibit: Exclude<Block, { kind: 'paragraph' }>;
  behind: SessionGroup[];
  say(isShown: boolean, test: string): string;
}

/** A factor of many levels must not fill the findings with what it did not find. */
const MOST_INCONCLUSIVE = 3;

function rowOf(label: string, effect: Estimated, p: number | null): Effect {
  return { ...chartRow(label, effect), cells: [pCell(p), count(effect.n)] };
}

function effectTests(sample: Sample, { samples, comparedModels }: Evidence): Test[] {
  const terms = termsOf(sample.design.factors).filter((term) => isPrimary({ sample, term }));
  return terms.flatMap((term) => {
    const effect = estimateTerm(sample, term, null);
    if (!effect) return [];
    const { estimate, ci, n, models, leftOut } = effect;
    const each = models.length > 1 ? models.flatMap((model) => estimateTerm(sample, term, model) ?? []) : [];
    const p = effect.p ?? effect.shuffledP;
    const pooled = { ...rowOf(each.length > 0 ? ALL_MODELS : (models[0] ?? ''), effect, p), isPooled: each.length > 0 };
    const without = leftOut.length > 0 && `It leaves out ${listSome(leftOut)}.`;
    const missing = sample.design.subjects.length - sum(sample.cells.map(({ observations }) => observations.length));
    const tooFew =
      (effect.smallestP ?? 0) >= SIGNIFICANT &&
      `So few sessions cannot give a p below ${fixed(effect.smallestP ?? 1, 2)}.`;
    const byShuffling = effect.p === null && effect.shuffledP !== null;
    return {
      ...{ level: term[0]?.level ?? null, estimate, ci, p, n },
      exhibit: {
        ...chartFrame(sample.measure),
        title: titleOf(sample, 'primary test', termLabel(term)),
        labelAxis: 'model',
        columns: ['p', 'n'],
        effects: [...each.map((own) => rowOf(own.model ?? '', own, null)), pooled],
        note: sentences(each.length > 0 && 'Only the last row is the test. It weighs the models equally.', without),
      },
      behind: behindOf(effect),
      say: (isShown, test) =>
        sentences(
          effectSentence(effect, isShown, `${test}${byShuffling ? ' by shuffling' : ''}`),
          missing > 0 && `${plural(missing, 'session has', 'sessions have')} no value.`,
          tooFew,
          unlikeModelsText(comparedIn(comparedModels, effect)),
          leavingText(effect, samples),
          without,
        ),
    };
  });
}

function modelTests(sample: Sample): Test[] {
  const between = betweenModels(sample, []);
  if (!between || between.each.length < 2) return [];
  const digits = digitsFor(between.each.map(({ estimate }) => estimate));
  const exhibit: Table = {
    kind: 'table',
    title: titleOf(sample, 'primary test', 'between models'),
    columns: ['model', 'mean', '95% CI', 'n'],
    rows: between.each.map((mean) => [
      mean.model ?? '',
      decimal(mean.estimate, digits),
      interval(mean.ci, digits, whyNoInterval(mean)),
      count(mean.n),
    ]),
    note: "The test is Welch's F, or Cochran's Q for a share. It needs variation within every model.",
  };
  const say: Test['say'] = (isShown, test) => modelsSentence(between, isShown, test);
  return [
    {
      level: null,
      estimate: null,
      ci: null,
      p: between.test?.p ?? null,
      n: between.n,
      exhibit,
      behind: modelsBehind(between),
      say,
    },
  ];
}

function whyUntested({ measure }: Primary, study: Study, { selection, samples }: Evidence): string {
  const stem = stemOf({ key: measure });
  if (selection.rubrics.filter(({ rubric }) => rubric.name === stem).length > 1)
    return `${stem} was rated in several versions`;
  if (samples.some(isPrimaryMeasure)) return 'no model has a value in every cell';
  const isRated = selection.subjects.some(({ verdicts }) => verdicts.some(({ rubric }) => rubric === stem));
  if (measureNamesOf(study.record).includes(measure)) return 'no finished session has a value for it';
  return isRated
    ? `the ratings give no such measure. A class is named as ${stem}.CLASS`
    : `nothing is rated with it. Use: untasked rate ${shellWord(study.name)} --rubric ${shellWord(stem)}${measure.endsWith('.onset') ? ' --window 1' : ''}`;
}

function testPrimary(
  primary: Primary,
  study: Study,
  evidence: Evidence,
): { blocks: Block[]; claims: Claim[]; json: PrimaryJson } {
  const { selection } = evidence;
  const own = selection.subjects.filter((each) => each.study === study);
  const subjects = own.every(({ scripted }) => scripted) ? own : own.filter(({ scripted }) => !scripted);
  const samples =
    subjects.length < selection.subjects.length
      ? samplesOf({ ...selection, studies: [study], subjects, splitConditions: [] })
      : evidence.samples;
  const sample = samples.find(isPrimaryMeasure);
  const tests = withHolm(
    !sample ? [] : primary.factor === MODEL ? modelTests(sample) : effectTests(sample, { ...evidence, samples }),
  );
  const departures = departuresFrom(primary, study, selection);
  const name = selection.studies.length > 1 ? `The primary test of ${study.name}` : 'The primary test';

  const claims = tests.map(({ say, p, pHolm, exhibit, behind }): Claim => {
    const isMet = isClear(pHolm);
    const place = tests.filter((other) => (other.p ?? 1) < (p ?? 1)).length;
    const outcome =
      departures.length > 0
        ? `${name} cannot confirm anything, since ${departures.join(', and ')}.`
        : `${name} ${isMet ? 'finds an effect' : p === null ? 'could not be made' : 'is inconclusive'}.`;
    const test = pHolm === null ? '' : pText(pHolm, tests.length > 1 ? 'Holm p' : 'p');
    return {
      text: sentences(outcome, say(isMet, test)),
      kind: !isMet ? 'descriptive' : departures.length > 0 ? 'exploratory' : 'confirmatory',
      table: exhibit.title,
      behind,
      weight: isMet || place < MOST_INCONCLUSIVE ? WEIGHT.primary : WEIGHT.open + 1,
    };
  });
  const untested: Claim = {
    text: `${name}, of ${primary.measure} by ${primary.factor}, cannot be made: ${whyUntested(primary, study, { ...evidence, samples })}.`,
    ...{ kind: 'warning', table: null, behind: [], weight: WEIGHT.primary },
  };
  const said = tests.length > 0 ? claims : [untested];
  const frozen = sentences(
    `${name} compares ${primary.measure} by ${primary.factor}, two-sided at ${SIGNIFICANT}${tests.length > 1 ? `, with Holm's correction over its ${plural(tests.length, 'comparison')}` : ''}.`,
    `It was frozen at ${primary.frozenAt}, with the hash ${primary.hash}.`,
    sample?.measure.source === 'rating' && 'Its evaluators were not frozen, so say when you chose them.',
    subjects.some(({ log }) => log.session.header.paraphrase !== null) &&
      'It is over sessions, so it speaks for these paraphrases only.',
  );
  return {
    blocks: [aside(frozen), ...said.map(({ text }) => paragraph(text)), ...tests.map(({ exhibit }) => exhibit)],
    claims: said,
    json: {
      ...{ study: study.name, ...primary, departures },
      tests: tests.map(({ level, estimate, ci, p, pHolm, n }) => ({
        level,
        estimate,
        ci,
        p,
        pHolm,
        n,
        isConfirmed: isClear(pHolm) && departures.length === 0,
      })),
    },
  };
}

export function primarySection(evidence: Evidence): Contribution<{ primary: PrimaryJson[] }> {
  const tested = evidence.selection.studies.flatMap((study) =>
    study.record.primary ? testPrimary(study.record.primary, study, evidence) : [],
  );
  return section('primary', 'Primary test', {
    blocks: tested.flatMap(({ blocks }) => blocks),
    json: { primary: tested.map(({ json }) => json) },
    claims: tested.flatMap(({ claims }) => claims),
  });
}
