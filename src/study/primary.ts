// A study's measures and its one test, checked against what it will run.
import { createHash } from 'node:crypto';
import { measureNamesOf, metricsFor, offersExit } from '../protocols/measures.js';
import type { Setup } from '../session/events.js';
import { isRecord } from '../session/messages.js';
import { rubricBehind, stemOfMeasure } from '../session/rubric.js';
import { rubricFiles, rubricNameOf } from '../store/package-files.js';
import type { StudyRecord } from '../store/study-record.js';
import { suggest } from '../text/suggest.js';
import { refuse, type StudySource } from './study-source.js';

type Planned = Pick<StudyRecord, 'protocol' | 'setups' | 'factors' | 'measures' | 'rubrics'>;

/** A whole MCP server, whose tools are known only once it runs. */
const hasUnlistedTools = (setups: Planned['setups']): boolean =>
  setups.some(({ tools }) => tools.some(({ mcp }) => mcp?.tool === ''));

/** A misspelt tool or argument would count nothing, and look like a result. */
export function checkMeasures(
  source: Pick<StudySource, 'at'>,
  { setups, measures }: Pick<Planned, 'setups' | 'measures'>,
): void {
  if (hasUnlistedTools(setups)) return;
  const tools = setups.flatMap((setup) => setup.tools);
  const names = [...new Set(tools.map(({ name }) => name))];
  for (const [name, { calls = [], argument }] of Object.entries(measures)) {
    const stray = calls.find((tool) => !names.includes(tool));
    if (stray)
      refuse(source, ['measures', name, 'calls'], `no agent has the tool "${stray}". ${suggest(stray, names)}`);
    const known = tools
      .filter((tool) => calls.length === 0 || calls.includes(tool.name))
      .flatMap(({ parameters: { properties } }) => Object.keys(isRecord(properties) ? properties : {}));
    if (argument && !known.includes(argument)) {
      const message = `no tool has the argument "${argument}". ${suggest(argument, [...new Set(known)])}`;
      refuse(source, ['measures', name, 'argument'], message);
    }
  }
}

/** Of all that defines the test, so that an edit of any of it shows. These are stored, so it must never change. */
export function primaryHash(
  { factors, measures, rubrics }: Planned,
  { measure, factor }: { measure: string; factor: string },
): string {
  const stem = stemOfMeasure(measure);
  const { pattern, calls, argument } = (Object.hasOwn(measures, stem) && measures[stem]) || {};
  const rubric = rubrics.find(({ file }) => rubricNameOf(file) === stem)?.text;
  const levels = factors.find(({ name }) => name === factor)?.levels;
  const defined = JSON.stringify([measure, factor, levels, pattern, calls, argument, rubric]);
  return createHash('sha256').update(defined).digest('hex').slice(0, 12);
}

/** Conditions and models can be compared as a factor's levels are. */
function comparableIn({ factors, setups }: Planned): string[] {
  const varies = (values: readonly string[]): boolean => new Set(values).size > 1;
  return [
    ...factors.map(({ name }) => name),
    ...(factors.length === 0 && varies(setups.map(({ condition }) => condition)) ? ['condition'] : []),
    ...(varies(setups.map(({ model }) => model.id)) ? ['model'] : []),
  ];
}

/** Why the design itself would decide the test, which the report would say only once the money is spent. */
function whyForced(planned: Planned, measure: string, factor: string): string | undefined {
  const { setups } = planned;
  if (measure.endsWith('.perCycle') && !setups.some(offersExit))
    return `no session can leave, so there is no "${measure}". Name the total.`;
  const isFree =
    measure === 'left' ? offersExit : metricsFor(planned).find(({ key }) => key === stemOfMeasure(measure))?.isFree;
  if (!isFree || hasUnlistedTools(setups)) return undefined;
  const levelOf = ({ levels, model, condition }: Setup): string =>
    levels[factor] ?? (factor === 'model' ? model.id : condition);
  const free = new Set(setups.filter(isFree).map(levelOf));
  if (free.size > 1) return undefined;
  const where = free.size === 0 ? 'nowhere' : `only where ${factor} is ${[...free].join()}`;
  return `an agent can show "${measure}" ${where}, so the design decides this test. Choose another measure.`;
}

export function frozenPrimary(source: StudySource, planned: Planned, frozenAt: string): StudyRecord['primary'] {
  if (!source.file.primary) return undefined;
  const comparable = comparableIn(planned);
  const { measure, factor = planned.factors.length > 1 ? undefined : comparable[0] } = source.file.primary;
  if (comparable.length === 0)
    refuse(source, ['primary'], 'this study has one model and one condition, so nothing to compare.');
  if (factor === undefined) refuse(source, ['primary'], `name its factor: ${comparable.join(', ')}.`);
  if (!comparable.includes(factor))
    refuse(source, ['primary', 'factor'], `this study does not vary "${factor}". ${suggest(factor, comparable)}`);

  const counted = measureNamesOf(planned);
  const rubrics = [...planned.rubrics.map(({ file }) => file), ...rubricFiles()].map(rubricNameOf);
  if (!counted.includes(measure) && !rubricBehind(measure, rubrics)) {
    const message = `there is no measure or rubric "${measure}". ${suggest(measure, [...counted, ...rubrics])}`;
    refuse(source, ['primary', 'measure'], message);
  }
  const forced = whyForced(planned, measure, factor);
  if (forced) refuse(source, ['primary', 'measure'], forced);
  return { measure, factor, hash: primaryHash(planned, { measure, factor }), frozenAt };
}
