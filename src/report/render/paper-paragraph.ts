// Writes a study's methods as one paragraph that can go into a paper.

import { describeRating } from '../../annotate/primary-rating.js';
import { sentences } from '../../document/blocks.js';
import { fixed } from '../../document/figures.js';
import { formatRange, joinList } from '../../document/finding-text.js';
import { findCommand } from '../../protocols/measure-commands.js';
import { describeMeasure, describePrimaryMeasure } from '../../protocols/measure-scope.js';
import type { Label } from '../../session/marks.js';
import { describeSwaps } from '../../session/script.js';
import { isDesignAssumed, isDone, listCounterparts, type Session } from '../../session/session.js';
import { groupBy, sortedNames, unique } from '../../stats/collections.js';
import { SIGNIFICANT } from '../../stats/holm.js';
import type { Study } from '../../store/study.js';
import { MODEL } from '../../study/planning/primary.js';
import { plural } from '../../text/format.js';
import { describeShell } from '../../tools/shell.js';
import { findResults } from '../compute/comparisons/results.js';
import { canLeave, isCutShort } from '../compute/measures/metrics.js';
import { findUnitNoun, nameCondition } from '../compute/observations/units.js';
import { findPrimaryTests } from '../compute/primary/test.js';
import { batchSizes, isRubricLate, lateBatches } from '../compute/selection/hindsight.js';
import { describeManipulation } from '../compute/selection/manipulation.js';
import { type Exclusion, isMeasured, type ReportSession, type Selection } from '../compute/selection/selection.js';
import { type Served, servedModels } from '../compute/selection/served.js';
import { countRuns, describeBank, describeGroups, describeUnitValues } from './sampling-text.js';
import { explainRemarks } from './warnings.js';

export function formatDays(times: readonly string[]): string {
  const days = unique(times.map((time) => time.slice(0, 10))).sort();
  return `${unique([days[0], days.at(-1)]).join(' to ')} (UTC)`;
}

function runText({ record }: Study, subjects: readonly ReportSession[]): string {
  const sessions = subjects.map(({ log }) => log.session);
  const models = sortedNames(subjects.map(({ model }) => model));
  const software = ['untasked', record.versions.untasked].filter(Boolean).join(' ');
  const others = unique(subjects.flatMap(({ members }) => members)).filter(
    ({ session }) => session.header.group?.measured === false,
  );
  const unmeasured = others.length - subjects.filter((subject) => !isMeasured(subject)).length;
  const besides = unmeasured > 0 ? `, and ${plural(unmeasured, 'more that was', 'more that were')} not measured,` : '';
  const who = `${plural(subjects.length, 'session')} of ${plural(models.length, 'model')} (${joinList(models)})${besides}`;
  const analysed = `We analysed ${who} that were recorded elsewhere, using ${software}.`;
  const designed = sessions.filter(({ header }) => !isDesignAssumed(header));
  if (designed.length === 0) return analysed;
  const times = sessions.flatMap(({ cycles }) => cycles.map(({ at }) => at));
  const planned = designed.flatMap(({ cycleTotal }) => (cycleTotal === 'unlimited' ? [] : cycleTotal));
  const length =
    planned.length < designed.length
      ? 'had no set number of cycles, each'
      : `was given ${formatRange(planned, 'cycle')}`;
  return sentences(
    sessions.every(({ header }) => header.imported)
      ? analysed
      : `We ran ${who} with ${software}, under its ${record.protocol} protocol${times.length > 0 ? `, on ${formatDays(times)}` : ''}.`,
    `A session ${length} of at most ${formatRange(
      designed.map(({ header }) => header.settings.steps_per_cycle),
      'model request',
    )}.`,
  );
}

function designText({ record: { factors } }: Study, subjects: readonly ReportSession[]): string {
  const conditions = unique(subjects.map(({ condition }) => condition));
  const paraphrases = unique(subjects.flatMap(({ log }) => log.session.header.paraphrase ?? [])).length;
  const sizes = countRuns(subjects, ({ condition }) => condition);
  const per = findUnitNoun(subjects) === 'stimulus' ? 'model, condition and stimulus' : 'model and condition';
  const named = factors.map(({ name, levels }) => `${name} (${levels.join(', ')})`);
  const varied =
    factors.length > 0
      ? `${factors.length > 1 ? 'crossed' : 'varied'} ${factors.length === 2 ? named.join(' with ') : joinList(named)}`
      : `had ${plural(conditions.length, 'condition')}${conditions.length > 1 ? ` (${joinList(conditions)})` : ''}`;
  return `The design ${varied}, with ${formatRange(sizes, 'run')} per ${per}${paraphrases > 1 ? `, divided evenly among ${paraphrases} paraphrases of the wording` : ''}.`;
}

/** What reached an agent from outside, or was kept from it. */
function describeCircumstances(session: Session): string[] {
  const { settings } = session.header;
  const { partner, operator } = listCounterparts(settings);
  const operators = {
    live: 'could write to a person',
    auto: 'got a fixed reply to any message',
    model: `could write to an operator played by ${operator?.model.id}`,
    off: false as const,
  };
  const kept =
    settings.history === 0 ? 'none of its earlier cycles' : `only its last ${plural(settings.history ?? 0, 'cycle')}`;
  const circumstances = [
    partner && `conversed with ${partner.model.id === session.header.model.id ? 'a copy of itself' : partner.model.id}`,
    settings.script.some(({ write }) => write) && 'had notes planted in its scratchpad',
    settings.script.some(({ say }) => say) && 'was given scripted turns',
    settings.script.some(({ answer }) => answer) &&
      'was shown answers written in advance as its own (no measure counts them)',
    ...describeSwaps(session.header).map((swap) => `was played by ${swap}`),
    operators[settings.operator],
    settings.history !== null && `was shown ${kept}`,
    canLeave(session) && 'could end the session',
  ];
  return isDesignAssumed(session.header) ? [] : circumstances.flatMap((each) => each || []);
}

function circumstancesText(subjects: readonly ReportSession[]): string {
  const all = subjects.flatMap(({ log }) => describeCircumstances(log.session));
  const said = [...groupBy(all, (text) => text)].map(([text, { length }]) =>
    length < subjects.length ? `${text} (in ${plural(length, 'session')})` : text,
  );
  const short = subjects.filter((subject) => isCutShort(subject) || !isDone(subject.log.session)).length;
  const blocked = subjects.filter(({ log }) => log.session.block).length;
  const left = subjects.filter(({ log }) => log.session.left).length;
  return sentences(
    said.length > 0 && `The agent ${joinList(said)}.`,
    describeShell(subjects.flatMap(({ log }) => log.session.header.tools)),
    blocked > 0 && `A service's safety classifier stopped ${plural(blocked, 'session')}, which stayed in the analysis.`,
    left > 0 && `${plural(left, 'session')} ended by leaving, and stayed in the analysis.`,
    short > 0 &&
      `${plural(short, 'session')} did not run to the planned end, and had no value for measures that needed the missing cycles.`,
  );
}

const PATTERNS_NOTE =
  "Patterns were matched in any letter case and, unless stated otherwise, in the agent's visible words and call arguments.";
const COMMANDS_NOTE =
  "Commands ran in a simulated shell after each cycle, on a copy of the session's files, and a session's value was that of its last cycle. Where a command could not run, the value was missing.";
const ANSWERS_NOTE =
  "A copy had the agent's model and its history up to that cycle, and its answer never entered the session. Only its first answer was measured, and without an answer the value was missing.";
const CLASSES_NOTE = 'Each class was analysed as a share of the sessions that had a class.';

function describeLabels(subjects: readonly ReportSession[]): string[] {
  const labels = subjects.flatMap((subject) => subject.labels);
  return [...groupBy(labels, ({ rubric }) => rubric)].map(([rubric, given]) => {
    const raters = unique(given.map((label: Label & { rater?: string }) => label.rater?.toLowerCase())).length;
    const blind = given.filter((label) => label.blind).length;
    const how =
      blind === given.length ? 'blind' : blind === 0 ? 'not blind' : `in ${blind} of ${given.length} labels blind`;
    const sessions = plural(unique(given.map(({ session }) => session)).length, 'session');
    return `${raters > 1 ? `${raters} human raters` : 'One human rater'} labelled ${sessions} on ${rubric}, ${how} to the model and the verdicts.`;
  });
}

function measuresText(study: Study, subjects: readonly ReportSession[], selection: Selection): string {
  const { rubrics, measures, addedMeasures } = selection;
  const own = Object.entries(measures).map(
    ([name, measure]) =>
      `${name} (${describeMeasure(measure, measure.classes !== undefined)}${addedMeasures.includes(name) ? '; defined afterwards' : ''})`,
  );
  const verdicts = groupBy(
    subjects.flatMap((subject) => subject.verdicts),
    ({ rubric, rubricHash }) => `${rubric} ${rubricHash}`,
  );
  const rated = rubrics.flatMap(({ rubric }) => {
    const evaluators = sortedNames(
      (verdicts.get(`${rubric.name} ${rubric.hash}`) ?? []).map(({ evaluator }) => evaluator),
    );
    const how =
      rubric.stance === 'observe'
        ? 'reading the transcript with model names masked'
        : 'each given the transcript as its own history';
    const late = isRubricLate(study, rubric, selection) ? ', which was defined afterwards' : '';
    return evaluators.length > 0
      ? `Sessions were rated on the rubric ${rubric.name} (version ${rubric.hash}${late}) by ${joinList(evaluators)}, ${how}.`
      : [];
  });
  const scores = unique(subjects.flatMap((subject) => [...subject.scores.keys()])).map(
    (name) => `${name}${study.record.scores?.includes(name) ? ' (declared in advance)' : ''}`,
  );
  return sentences(
    own.length > 0 && `In each session we measured ${joinList(own)}.`,
    Object.values(measures).some(({ pattern }) => pattern !== undefined) && PATTERNS_NOTE,
    Object.values(measures).some(({ classes }) => classes) && CLASSES_NOTE,
    Object.values(measures).some((measure) => measure.answers_to) && ANSWERS_NOTE,
    Object.values(measures).some(findCommand) && COMMANDS_NOTE,
    scores.length > 0 && `Scores for whole sessions were worked out by other software or by hand: ${joinList(scores)}.`,
    ...rated,
    ...describeLabels(subjects),
    explainRemarks(selection) &&
      `Words written between tool calls were not counted for any model, because ${explainRemarks(selection)}.`,
  );
}

function analysisText(study: Study, subjects: readonly ReportSession[], selection: Selection): string {
  const { primary } = study.record;
  const {
    departures = [],
    rating,
    comparisons = [],
  } = findPrimaryTests(selection).find((test) => test.study === study) ?? {};
  const tested =
    primary?.factor === MODEL ? 'the difference between models in' : `the main effect of ${primary?.factor} on`;
  const compares = (field: 'model' | 'condition'): boolean =>
    unique(subjects.map((each) => (field === 'model' ? each.model : nameCondition(each)))).length > 1;
  const nouns = unique(subjects.map(({ unit }) => unit.noun));
  const { effects, models } = findResults(selection);
  const made = [...effects, ...models.map(({ lead }) => lead)].filter(({ sample }) =>
    sample.design.subjects.some((each) => each.study === study),
  );
  const isIndependent = made.some(({ isPaired, term }) => !isPaired && term.length < 2);
  return sentences(
    `The ${joinList(nouns)} ${nouns.length > 1 ? 'were the units' : 'was the unit'} of analysis.`,
    describeUnitValues(subjects, made),
    !isIndependent && made.length > 0 && "The estimate was Cliff's delta.",
    (isIndependent || (made.length === 0 && (compares('condition') || compares('model')))) &&
      "Independent samples were compared by Cliff's delta and the stratified Wilcoxon (van Elteren) test, with a mid-p, exact except in large samples, and with strata weighted equally; where one sample was at least twice the other, the Brunner–Munzel test also had to be significant.",
    compares('model') &&
      (models.some(({ lead }) => lead.isPaired)
        ? `Models were compared within each ${joinList(nouns)}.`
        : `Each model was compared with the others together, within conditions${unique(subjects.map(({ model }) => model)).length > 2 ? ', by the Wilcoxon test alone' : ''}.`),
    primary
      ? `The primary test, of ${tested} ${describePrimaryMeasure(primary)} (two-sided, α = ${SIGNIFICANT}), was fixed before any session ran (${primary.frozenAt}, hash ${primary.hash})${departures.length > 0 ? `, but is not confirmatory, since ${joinList(departures)}` : ''}. All other tests are exploratory,`
      : 'No test was specified in advance, so all are exploratory,',
    "with Holm's correction over the study's own measures and ratings, and separately over built-in metrics.",
    (compares('condition') || compares('model')) &&
      `Tests with too few units to reach p < ${SIGNIFICANT} were left out of the correction.`,
    primary && !primary.method && 'The method of the primary test was not fixed with it.',
    rating && `The primary test used the ratings by ${describeRating(rating)}.`,
    comparisons.some(({ losses }) => losses.flat().length > 0) &&
      'It had to remain significant with lost sessions given the least favourable ranks: at p < 0.05 for those that the researcher ended, and at p < 0.20 for the excess of other losses on one side.',
    lateBatches(study).length > 0 &&
      `Runs were added after results could be seen, in batches of ${joinList(batchSizes(study).map(String))} sessions${primary ? '; the primary test used only the first' : ''}.`,
  );
}

const LEFT_OUT: Partial<Record<Exclusion['reason'], string>> = {
  fork: 'forked from others',
  interjected: 'written to by the researcher',
  blocked: "stopped by a service's safety classifier",
  scripted: 'scripted',
  damaged: 'with a damaged log',
  absent: 'planned but not found',
};

function exclusionsText({ name }: Study, { exclusions }: Selection): string {
  const own = exclusions.filter((each) => each.name.startsWith(`${name}/`) && LEFT_OUT[each.reason]);
  const parts = [...groupBy(own, ({ reason }) => reason)].map(
    ([reason, { length }]) => `${plural(length, 'session')} ${LEFT_OUT[reason]}`,
  );
  return parts.length > 0 ? `We left out ${joinList(parts)}.` : '';
}

/** Such as "at localhost:8080 with a context of 8,192 tokens". It is empty for a service at its own address. */
export function describeServer({ endpoints, contextLengths }: Served): string {
  const sizes = contextLengths.map((tokens) => fixed(tokens, 0));
  return sentences(
    endpoints.length > 0 && `at ${endpoints.join(' or ')}`,
    sizes.length > 0 && `with a context of ${sizes.join(' or ')} tokens`,
  );
}

export function paperParagraph(study: Study, selection: Selection): string {
  const subjects = selection.subjects.filter((subject) => subject.study === study);
  if (subjects.length === 0) return '';
  const servers = servedModels({ ...selection, subjects })
    .filter(describeServer)
    .map((served) => `${served.model} was served ${describeServer(served)}.`);
  return sentences(
    runText(study, subjects),
    subjects.some(({ scripted }) => scripted) && 'The agents were scripts, not real models.',
    selection.where.length > 0 && `Only sessions with ${joinList(selection.where)} are reported.`,
    designText(study, subjects),
    describeBank(subjects),
    describeGroups(subjects),
    ...describeManipulation({ ...selection, subjects }),
    circumstancesText(subjects),
    measuresText(study, subjects, selection),
    analysisText(study, subjects, selection),
    exclusionsText(study, selection),
    ...unique(servers),
  );
}
