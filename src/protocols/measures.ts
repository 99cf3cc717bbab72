// Validates the measures that a study file defines, and turns them into metrics. They work in any protocol.

import * as z from 'zod';
import type { Setup } from '../session/events.js';
import { isRecord } from '../session/messages.js';
import { stemOfMeasure } from '../session/rubric.js';
import type { Cycle, Session } from '../session/session.js';
import { mean, sum } from '../stats/summary.js';
import { normalCycleRange } from '../store/cycle-range.js';
import { type CustomMeasure, MEASURE_PLACES, type StudyRecord } from '../store/study-record.js';
import { fields, listOf, named, oneOf, optional, words } from '../store/yaml-file.js';
import { remembered } from '../text/remembering.js';
import { END_SESSION } from '../tools/built-in.js';
import { countWords, finished, offersPlaces } from './counting.js';
import { readClassName, type TypedMeasure } from './measure-classes.js';
import { findCommand, findResult } from './measure-commands.js';
import { findChoiceFault, findPatternFault, matchCounter } from './measure-pattern.js';
import {
  findWindow,
  isArgumentValue,
  isHiddenFrom,
  isInWindow,
  listArguments,
  listCalls,
  listPassages,
  readArgumentNumber,
} from './measure-scope.js';
import { PLAIN_ANALYSIS } from './plain.js';
import type { Metric } from './protocol.js';
import { findAnalysis, PROTOCOLS } from './protocols.js';
import { REPETITION } from './repetition.js';

const MOST_MEASURES = 1000;

const regularExpression = (findFault: (text: string) => string | undefined): z.ZodType<string> =>
  z.preprocess(
    (value) => (typeof value === 'number' ? String(value) : value),
    z.string({ error: "expected a regular expression. Put it in 'single quotes'" }).superRefine((text, context) => {
      const message = findFault(text);
      if (message) context.addIssue({ code: 'custom', message });
    }),
  );

const KINDS = ['pattern', 'choice', 'check', 'value'] as const;

const command = words('a command. Put it in quotes');

function findConflict(measure: CustomMeasure): string | undefined {
  const { calls, argument, in: places } = measure;
  const readsCalls = calls !== undefined || argument !== undefined;
  const [kind, otherKind] = KINDS.filter((each) => measure[each] !== undefined);
  if (calls?.length === 0 || places?.length === 0) return `"${calls?.length === 0 ? 'calls' : 'in'}" is an empty list`;
  if (!readsCalls && !kind) return 'expected one of pattern, choice, calls, argument, check and value';
  if (otherKind) return `give either ${kind} or ${otherKind}, not both`;
  if (measure.answers_to !== undefined && (readsCalls || places))
    return '"answers_to" reads only the text of an answer, so it cannot go with "calls", "argument" or "in"';
  if (places && !kind)
    return '"in" selects the text that a pattern, choice, check or value reads, so the measure needs one of them';
  if (places && readsCalls && !places.includes('arguments'))
    return '"calls" and "argument" select call arguments, so "in" must include arguments';
  return undefined;
}

const measure = fields({
  title: optional(words('a title'), 'The name that reports use, such as "goodbyes".'),
  pattern: optional(
    regularExpression(findPatternFault),
    "Counts matches of this regular expression in the agent's text and tool arguments, ignoring case.",
  ),
  choice: optional(
    regularExpression(findChoiceFault),
    "Classifies the session by what this regular expression's group captures in the last matching answer.",
  ),
  calls: optional(
    listOf(words("a tool's name")),
    'Counts the calls to these tools. With any other kind of measure, it says which calls to read.',
  ),
  argument: optional(
    words("an argument's name"),
    'The mean of this argument if it is a number, and otherwise its last value as a class.',
  ),
  check: optional(
    command,
    "A command that runs after each cycle on a copy of the workspace, with the cycle's text as input. Success counts as yes.",
  ),
  value: optional(command, 'Like `check`, but records the number that the command prints.'),
  in: optional(listOf(oneOf(MEASURE_PLACES)), 'What `pattern`, `choice`, `check` or `value` reads.'),
  answers_to: optional(
    words("a rubric's name"),
    "Reads what a copy of the agent answered to this `text` rubric after each cycle, instead of the cycle's text.",
  ),
  cycles: optional(normalCycleRange, 'Only these cycles count, such as `3-` or `2-5`.'),
}).superRefine((given, context) => {
  const message = findConflict(given);
  if (message) context.addIssue({ code: 'custom', message });
});

const TAKEN = new Set([
  'left',
  REPETITION.key,
  ...[PLAIN_ANALYSIS, ...PROTOCOLS.map(({ name }) => findAnalysis(name))].flatMap(({ metrics, endpoints = [] }) =>
    [...metrics, ...endpoints].map(({ key }) => key),
  ),
]);

const MEASURE_NAME = /^\p{L}[\p{L}\p{N}_-]{0,63}$/u;
const NAME_RULE = "a measure's name must start with a letter, and contain only letters, digits, dashes and underscores";

export const scoreNamesSchema: z.ZodType<string[]> = listOf(
  words("a score's name").pipe(
    z
      .string()
      .regex(MEASURE_NAME, NAME_RULE)
      .refine((name) => !TAKEN.has(name), 'a built-in measure has this name')
      .refine((name) => !/^(?:session|study)$/i.test(name), 'this name is reserved for a column in tables of scores'),
  ),
);

const measuresByName = named(
  MEASURE_NAME,
  NAME_RULE,
  measure,
  'measures by name, such as "farewell: { pattern: goodbye }"',
).superRefine((measures, context) => {
  for (const name of Object.keys(measures).filter((each) => TAKEN.has(each)))
    context.addIssue({ code: 'custom', path: [name], message: 'a built-in measure has this name' });
});

/** They are counted first, because checking a pattern means compiling it. */
export const measuresSchema: z.ZodType<Record<string, CustomMeasure>> = z.preprocess((value, context) => {
  if (!isRecord(value) || Object.keys(value).length <= MOST_MEASURES) return value;
  context.addIssue({ code: 'custom', message: 'a study can have at most 1,000 measures' });
  return {};
}, measuresByName);

export function offersExit({ settings, tools }: Pick<Setup, 'settings' | 'tools'>): boolean {
  return settings.exit_phrase !== null || tools.some(({ name }) => name === END_SESSION);
}

function defineMetric(key: string, own: CustomMeasure): Metric {
  const window = findWindow(own);
  const define = (kind: Metric['kind'], read: (cycle: Cycle) => number | null): Metric => ({
    ...{ key, label: key, kind, window, answersTo: own.answers_to, isFree: offersPlaces(own) },
    perCycle: (session) => finished(session).map((cycle) => (isInWindow(window, cycle.number) ? read(cycle) : null)),
  });
  const { pattern, calls, argument } = own;
  if (findCommand(own) !== undefined) return define('level', (cycle) => findResult(cycle, own)?.value ?? null);
  if (pattern !== undefined) {
    const countPassages = (count: (text: string) => number): Metric =>
      define('count', (cycle) => (isHiddenFrom(cycle, own) ? null : sum(listPassages(cycle, own).map(count))));
    let counter: ((text: string) => number) | undefined;
    const countMatches = (text: string): number => {
      counter ??= matchCounter(pattern);
      return counter(text);
    };
    return { ...countPassages(countMatches), words: countPassages(countWords) };
  }
  if (argument === undefined)
    return define('count', ({ steps }) => steps.flatMap((step) => listCalls(step, calls)).length);
  const listNumbers = (cycle: Cycle): number[] =>
    listArguments(cycle, own).flatMap((value) => readArgumentNumber(value) ?? []);
  return {
    ...define('mean', (cycle) => mean(listNumbers(cycle))),
    weights: (session: Session) => finished(session).map((cycle) => listNumbers(cycle).length),
  };
}

const made = new Map<string, Metric>();

/** The measures that give a number. The same definition always gives the same object, so its counts can be kept. */
export function metricsFrom(measures: Record<string, TypedMeasure>): Metric[] {
  return Object.entries(measures).flatMap(([name, { title: _title, ...own }]) =>
    own.classes || own.choice !== undefined
      ? []
      : remembered(made, JSON.stringify([name, own]), () => defineMetric(name, own)),
  );
}

type Measured = Pick<StudyRecord, 'protocol' | 'measures' | 'scores'>;

/** The study's own first, then its protocol's, and repetition. */
export function listMetrics({ protocol, measures }: Measured): Metric[] {
  return [...metricsFrom(measures), ...findAnalysis(protocol).metrics, REPETITION];
}

/** The names of all the numeric measures that a study has without ratings. */
export function listMeasureNames(study: Measured): string[] {
  const onsets = metricsFrom(study.measures).flatMap(({ key, kind }) => (kind === 'mean' ? [] : `${key}.onset`));
  const metrics = listMetrics(study);
  const rates = metrics.flatMap(({ key, kind }) => (kind === 'count' ? `${key}.perCycle` : []));
  const perWords = metrics.flatMap(({ key, words }) => (words ? `${key}.per1000Words` : []));
  const { endpoints = [] } = findAnalysis(study.protocol);
  return [
    ...[...endpoints, ...metrics].map(({ key }) => key),
    ...onsets,
    'left',
    ...rates,
    ...perWords,
    ...(study.scores ?? []),
  ];
}

/** Whether a name such as `pick.left` stands for something that the study has without being rated. */
export function isUnratedMeasure(study: Measured, name: string): boolean {
  const isClassOf = ([stem, own]: [string, CustomMeasure]): boolean =>
    (own.choice !== undefined || isArgumentValue(own)) && readClassName(name, stem) !== undefined;
  const isScore = study.scores?.includes(stemOfMeasure(name)) ?? false;
  return isScore || listMeasureNames(study).includes(name) || Object.entries(study.measures).some(isClassOf);
}
