// Selects the cycles and the text that a study's own measure reads. Both its figures and its quotes use this selection.
import type { Setup } from '../session/events.js';
import { isRecord, parseArguments } from '../session/messages.js';
import { stemOfMeasure } from '../session/rubric.js';
import { type CycleWindow, readCycles } from '../session/script.js';
import type { Cycle, Step } from '../session/session.js';
import type { CustomMeasure, StudyRecord } from '../store/study-record.js';

type Place = NonNullable<CustomMeasure['in']>[number];
type MadeCall = { name: string; arguments: string };

const NUMBER = /^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$/;

export const findWindow = ({ cycles }: { cycles?: string }): CycleWindow | undefined =>
  cycles === undefined ? undefined : readCycles(cycles);

export const isInWindow = (window: CycleWindow | undefined, cycle: number): boolean =>
  !window || (window.from <= cycle && cycle <= (window.to ?? cycle));

/** The numbers of cycles that sessions are planned with. */
export const listLengths = (setups: readonly Pick<Setup, 'settings'>[]): number[] => [
  ...new Set(setups.map(({ settings: { cycles } }) => (cycles === 'unlimited' ? Infinity : cycles))),
];

/** Whether the measure reads the agent's text. If so, `calls` and `argument` only select which text. */
const readsText = ({ pattern, choice, check, value }: CustomMeasure): boolean =>
  (pattern ?? choice ?? check ?? value) !== undefined;

export const isAnswerMeasured = (measures: Record<string, CustomMeasure>, rubric: string): boolean =>
  Object.values(measures).some((measure) => measure.answers_to === rubric);

/** The rubric whose answers the primary test's measure reads, if it reads any. */
export function findPrimaryQuestion({
  measures,
  primary,
}: Pick<StudyRecord, 'measures' | 'primary'>): string | undefined {
  return primary && measures[stemOfMeasure(primary.measure)]?.answers_to;
}

/** Whether it is the value of an argument, which may be a number or a class. */
export const isArgumentValue = (measure: CustomMeasure): boolean =>
  measure.argument !== undefined && !readsText(measure);

export function listPlaces({ in: places, calls, argument, choice, check, value }: CustomMeasure): readonly Place[] {
  if (places) return places;
  if (calls || argument !== undefined) return ['arguments'];
  return (choice ?? check ?? value) === undefined ? ['text', 'arguments'] : ['text'];
}

/** A call in an answer that was cut off was never run. */
export function listCalls({ stop, calls, hostedCalls = [] }: Step, tools?: readonly string[]): MadeCall[] {
  return [...hostedCalls, ...(stop === 'complete' ? calls : [])].filter(({ name }) => tools?.includes(name) ?? true);
}

/** At any depth, without the names that the tool gave them. */
function listValues(value: unknown): string[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(listValues);
  return typeof value === 'boolean' || value === undefined ? [] : [String(value)];
}

function readArgument(call: MadeCall, name: string): unknown {
  const parsed = parseArguments(call.arguments);
  return parsed && Object.hasOwn(parsed, name) ? parsed[name] : undefined;
}

function listArgumentTexts(step: Step, { calls: tools, argument }: CustomMeasure): string[] {
  if (argument !== undefined) return listCalls(step, tools).flatMap((call) => listValues(readArgument(call, argument)));
  const calls = tools ? listCalls(step, tools) : [...(step.hostedCalls ?? []), ...step.calls];
  return calls.flatMap(({ arguments: written }) => listValues(parseArguments(written) ?? written));
}

/** The texts that a pattern is sought in, in the order in which the agent wrote them. */
export function listPassages({ steps }: Cycle, measure: CustomMeasure): string[] {
  const places = listPlaces(measure);
  return steps.flatMap((step) => [
    ...(places.includes('reasoning') ? [step.reasoning] : []),
    ...(places.includes('text') ? [step.text] : []),
    ...(places.includes('arguments') ? listArgumentTexts(step, measure) : []),
  ]);
}

/**
 * Whether the measure has nothing to read in this cycle: its question has no answer, or it reads only reasoning and the
 * model did not return its own.
 */
export function isHiddenFrom({ steps }: Cycle, measure: CustomMeasure): boolean {
  if (measure.answers_to !== undefined) return steps.length === 0;
  return (
    listPlaces(measure).every((place) => place === 'reasoning') &&
    steps.some(({ usage }) => usage?.reasoning) &&
    steps.every(({ reasoning }) => reasoning.trim() === '')
  );
}

/** The value of the measure's `argument` in each call that has it. */
export function listArguments({ steps }: Cycle, { calls, argument = '' }: CustomMeasure): unknown[] {
  return steps
    .flatMap((step) => listCalls(step, calls).map((call) => readArgument(call, argument)))
    .filter((value) => value !== undefined && value !== null);
}

/** Models often put a number in quotes. */
export function readArgumentNumber(written: unknown): number | undefined {
  const value = typeof written === 'string' && NUMBER.test(written) ? Number(written) : written;
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** The JSON Schema of the measure's `argument` in each of these tools that has it. */
export function listArgumentSchemas(
  tools: Setup['tools'],
  { calls, argument = '' }: CustomMeasure,
): Record<string, unknown>[] {
  return tools.flatMap(({ name, parameters: { properties } }) => {
    const isMeant = (calls?.includes(name) ?? true) && isRecord(properties) && Object.hasOwn(properties, argument);
    return isMeant ? [isRecord(properties[argument]) ? properties[argument] : {}] : [];
  });
}

function describeCycles(cycles: string): string {
  const { from, to } = readCycles(cycles);
  return to === null ? `from cycle ${from} on` : to === from ? `in cycle ${to}` : `in cycles ${from} to ${to}`;
}

const PLACE_WORDS = { text: 'visible text', reasoning: 'reasoning', arguments: 'call arguments' };

/** Its definition in words, for the plan and for Methods. */
export function describeMeasure(measure: CustomMeasure, isClass: boolean): string {
  const { pattern, choice, check, value, calls, argument, cycles, answers_to: rubric } = measure;
  const inCalls = `calls${calls ? ` to ${calls.join(' or ')}` : ''}`;
  const inArgument = `the argument "${argument}" in ${inCalls}`;
  const describePlace = (place: Place): string =>
    place !== 'arguments' ? PLACE_WORDS[place] : argument ? inArgument : calls ? inCalls : PLACE_WORDS.arguments;
  const answer = rubric && `a copy's answer to ${rubric} after each cycle`;
  const places = answer ?? listPlaces(measure).map(describePlace).join(' and ');
  const describeKind = (): string => {
    if (pattern !== undefined)
      return `matches of /${pattern}/${measure.in || calls || argument || answer ? ` in ${places}` : ''}`;
    if (choice !== undefined) return `the class that /${choice}/ captures in its last match in ${places}`;
    const command = (check ?? value)?.replace(/\s*\n\s*/g, ' ⏎ ');
    if (command !== undefined)
      return `${check === undefined ? `the number that \`${command}\` prints` : `whether \`${command}\` succeeds`}, given ${answer ?? `a cycle's ${places}`}`;
    if (argument === undefined) return inCalls;
    return isClass ? `the last value of ${inArgument}, as a class` : `the mean of ${inArgument}`;
  };
  return cycles === undefined ? describeKind() : `${describeKind()}, ${describeCycles(cycles)}`;
}

export const describePrimaryMeasure = ({ measure, cycles }: { measure: string; cycles?: string }): string =>
  cycles === undefined ? measure : `${measure} ${describeCycles(cycles)}`;
