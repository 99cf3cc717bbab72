import type { Environment } from '../models/model.js';
import { checkModel, findProvider, foreignEndpointOf } from '../models/providers.js';
import { findProtocol } from '../protocols/protocols.js';
import { groupBy, groupsOf, unique } from '../report/collections.js';
import type { Header, Setup } from '../session/events.js';
import { newSession } from '../session/fold.js';
import { givenIn } from '../session/given.js';
import { checkNameIsFree } from '../store/studies.js';
import { modelsNeededBy } from '../study/can-run.js';
import { describeOutgrown, estimateWork, plannedWork } from '../study/estimate.js';
import type { Plan } from '../study/plan.js';
import { alignColumns } from '../text/columns.js';
import { formatCost, formatDuration } from '../text/format.js';
import { messageOf } from '../text/input-error.js';
import { endpointLines, estimateLines, planHeading } from './consent.js';
import { type CommonOptions, print, printJson, tell } from './output.js';

interface Framing {
  model: string;
  condition: string;
  framing: string | null;
  problem?: string;
}

const indented = (text: string): string[] => text.split('\n').map((line) => `  ${line}`.trimEnd());

function settingsOf({ settings, model }: Setup): string {
  const { id: _, price, ...sent } = model;
  const { cycles, steps_per_cycle, operator, operator_timeout_ms: timeout, context, text_calls, embedding } = settings;
  const shown = {
    cycles,
    steps_per_cycle,
    operator,
    context,
    text_calls: text_calls === 'run' ? text_calls : undefined,
    ...sent,
    embedding: embedding ?? undefined,
    operator_timeout: timeout === null ? undefined : formatDuration(timeout),
    price: price && `${formatCost(price.input)} in, ${formatCost(price.output)} out`,
  };
  return Object.entries(shown)
    .flatMap(([name, value]) => (value === undefined ? [] : [`${name} ${value}`]))
    .join(' · ');
}

function wordsGiven(protocol: string, header: Header): string {
  const { prompt, tools, wording } = givenIn(header);
  const { operator, operator_timeout_ms, auto_reply } = header.settings;
  const opening = findProtocol(protocol).opening(newSession(header));
  const isAutomatic = operator === 'auto' || (operator === 'live' && operator_timeout_ms !== null);
  const later = Object.entries({ ...wording, ...(isAutomatic && { auto_reply }) }).filter(
    ([, text]) => text !== opening,
  );
  return [
    'System prompt:',
    ...indented(prompt),
    '\nFirst message:',
    ...indented(opening ?? ''),
    tools.length > 0 ? '\nTools:' : '\nTools: none',
    ...tools.flatMap(({ name, description, parameters, hosted }) => [
      `  ${name}: ${description}`,
      ...(hosted ? [] : [`    ${JSON.stringify(parameters)}`]),
    ]),
    ...later.flatMap(([name, texts]) => [`\nLater, ${name}:`, ...[texts].flat().flatMap(indented)]),
  ].join('\n');
}

/** Sessions that are given the very same words are shown together, with the order of their tools. */
function wordingLines({ record, headers }: Plan): string[] {
  const orderOf = ({ tools }: Header): string => tools.map(({ name }) => name).join(', ');
  return [...groupBy([...headers], ([, header]) => wordsGiven(record.protocol, header))].flatMap(([text, sessions]) => {
    const orders = [...groupBy(sessions, ([, header]) => orderOf(header))].filter(([order]) => order !== '');
    const namesOf = (group: typeof sessions): string =>
      group
        .map(([name]) => name)
        .sort()
        .join(', ');
    const orderLines = orders.map(([order, group]) => `  ${orders.length > 1 ? `${namesOf(group)}: ` : ''}${order}`);
    return [
      `\n── What ${namesOf(sessions)} will get ──\n`,
      text,
      ...(orders.length > 0 ? ['\nOrder of the tools:', ...orderLines] : []),
    ];
  });
}

/** What local models' chat formats add. Sessions that differ only in the order of their tools share one. */
async function framingsOf({ record }: Plan, env: Environment): Promise<Framing[]> {
  const framings: Framing[] = [];
  for (const { model, condition, prompt: system, tools } of record.setups) {
    if (findProvider(model.id, env).wire !== 'local') continue;
    const { localFraming } = await import('../models/local/local-model.js');
    const request = { system, tools, messages: [], toolChoice: findProtocol(record.protocol).toolChoice, cacheKey: '' };
    const outcome = await localFraming(model, request, env).then(
      (framing) => ({ framing }),
      (error: unknown) => ({ framing: null, problem: messageOf(error) }),
    );
    framings.push({ model: model.id, condition, ...outcome });
  }
  return framings;
}

function framingLines(framings: readonly Framing[]): string[] {
  return groupsOf(framings, ({ model, framing }) => [model, framing]).flatMap((group) => {
    const [{ model, framing, problem }] = group;
    return [
      `\n── What the chat format of ${model} adds, under ${group.map(({ condition }) => condition).join(', ')} ──\n`,
      ...indented(framing ?? `This cannot be shown yet. ${problem}`),
    ];
  });
}

/** A design that cannot reach significance is better known before it is paid for. */
async function powerLines({ record: { setups, runs } }: Plan): Promise<string[]> {
  if (unique(setups.map(({ condition }) => condition)).length < 2) return [];
  const { smallestP } = await import('../stats/permutation.js');
  const p = smallestP(unique(setups.map(({ model }) => model.id)).map(() => [runs, runs]));
  return [`\nBetween two conditions, the smallest p that this design can give is ${Number(p.toPrecision(2))}.`];
}

/** What would stop the real run does not stop a dry one, but is said. */
function tellObstacles({ record }: Plan, env: Environment, dir: string): void {
  const checks = [
    () => checkNameIsFree(dir, record.name),
    ...record.setups.map(
      ({ model }) =>
        () =>
          checkModel(model, env),
    ),
  ];
  const obstacles = checks.flatMap((check) => {
    try {
      check();
      return [];
    } catch (error) {
      return [messageOf(error)];
    }
  });
  for (const obstacle of unique(obstacles)) tell(`Before a real run: ${obstacle}`);
}

export async function printPlan(plan: Plan, env: Environment, { dir, json }: CommonOptions): Promise<void> {
  const { record } = plan;
  const estimate = await estimateWork(plannedWork(record), env);
  const framings = await framingsOf(plan, env);
  const models = modelsNeededBy(record.setups);
  const endpoints = unique(models.flatMap((id) => foreignEndpointOf(id, env) ?? []));
  if (json) printJson({ ...record, estimate, files: plan.files, endpoints, framings });
  else {
    print(
      ...planHeading(plan),
      ...estimateLines(estimate, record.budget),
      ...endpointLines(models, env),
      ...describeOutgrown(estimate),
      `Start order (seed ${record.seed}): ${record.sessions.join(', ')}\n`,
      ...alignColumns(record.setups.map((setup) => [setup.model.id, setup.condition, settingsOf(setup)])),
      ...(await powerLines(plan)),
      ...wordingLines(plan),
      ...framingLines(framings),
      '\nDepartures from the source:',
      ...record.departures.map((departure) => `  - ${departure}`),
      '\nThis was a dry run: nothing was created or spent.',
    );
  }
  tellObstacles(plan, env, dir);
}
