// The form for a new study. It builds a study file, which is planned like any other and saved with the study.
import { join } from 'node:path';
import { DEFAULT_LOCAL_MODEL } from '../../models/local/catalog.js';
import { findProviders } from '../../models/running-ollama.js';
import type { Protocol } from '../../protocols/protocol.js';
import { DEFAULT_PROTOCOL, PROTOCOLS } from '../../protocols/protocols.js';
import { type CycleTotal, OPERATOR_MODES, type OperatorMode } from '../../session/events.js';
import type { Price } from '../../session/model-spec.js';
import { checkNameIsFree, freeName } from '../../store/studies.js';
import { DESIGN_FILE } from '../../study/planning/design.js';
import { estimateParagraph, estimateWork, plannedWork } from '../../study/planning/estimate.js';
import { type Plan, planStudy } from '../../study/planning/plan.js';
import { readField } from '../../study/planning/study-file.js';
import { sourceWithoutFile } from '../../study/planning/study-source.js';
import { formatCost, plural } from '../../text/format.js';
import { getErrorMessage, InputError } from '../../text/input-error.js';
import type { Lab } from '../lab.js';
import { budgetField, type Field, type FormContents, fieldsOn, submitForm } from '../widgets/form.js';
import { pickModels } from '../widgets/model-picker.js';
import { pick, pickSeveral } from '../widgets/picker.js';
import { prompt } from '../widgets/prompt.js';
import { startStudy } from './start-study.js';

interface Size {
  runs: number;
  cycles: CycleTotal;
  conditions: string[];
}

interface Choices extends Size {
  name: string;
  protocol: Protocol;
  models: string[];
  prices: Map<string, Price>;
  operator: OperatorMode;
  budget: number | null;
}

const FIRST_LOOK_CYCLES = 12;
const OPERATORS = {
  live: 'agents wait for your reply',
  auto: 'a fixed neutral reply',
  off: 'agents cannot send messages',
};

function listPresets({ design }: Protocol): Record<string, Size> {
  const { runs, cycles, usualConditions = [], paperConditions = [] } = design;
  const few = Math.min(cycles, FIRST_LOOK_CYCLES);
  return {
    'a first look': { runs: usualConditions.length > 1 ? 1 : 2, cycles: few, conditions: usualConditions.slice(0, 2) },
    "the paper's design": { runs, cycles, conditions: paperConditions },
  };
}

const describeSize = ({ runs, cycles, conditions }: Size): string =>
  [`${plural(runs, 'run')} × ${cycles} cycles`, ...conditions].join(', ');

function buildPlan({ dir, env }: Lab, choices: Choices): Promise<Plan> {
  const { name, protocol, models, prices, runs, cycles, conditions, operator, budget } = choices;
  const source = sourceWithoutFile({
    ...{ name, protocol: protocol.name, runs, cycles, budget: budget ?? undefined },
    models: models.map((id) => ({ id, price: prices.get(id) })),
    conditions: Object.fromEntries(conditions.map((condition) => [condition, null])),
  });
  return planStudy(source, { dir, env, flags: !protocol.design.operator ? {} : { operator } });
}

function readPrice(text: string): Price {
  const [input = '', output = '', ...rest] = text.trim().split(/\s*,\s+|\s+|,/);
  if (output === '' || rest.length > 0)
    throw new InputError('Enter an input price and an output price, for example: 2 12');
  return { input: readField('budget', input), output: readField('budget', output) };
}

function buildFields(lab: Lab, choices: Choices, unpriced: readonly string[]): Field[] {
  const { name, protocol, models, prices, runs, cycles, conditions, operator } = choices;
  const field = fieldsOn(choices);
  const presets = Object.entries(listPresets(protocol));
  const chooseProtocol = async (): Promise<void> => {
    const options = PROTOCOLS.filter(({ design }) => design.script).map((value) => ({
      value,
      label: value.name,
      detail: value.summary,
      about: value.summary,
    }));
    const chosen = await pick(lab, { title: 'Protocol', choices: options, start: PROTOCOLS.indexOf(protocol) });
    if (chosen && chosen !== protocol) Object.assign(choices, firstLook(lab, chosen));
  };
  const choosePreset = async (): Promise<void> => {
    const options = presets.map(([label, value]) => ({ value, label, detail: describeSize(value) }));
    Object.assign(choices, await pick(lab, { title: 'Preset', choices: options }));
  };
  const priceField = (id: string): Field => ({
    label: 'Price',
    value: `${id}: ${prices.has(id) ? `${formatCost(prices.get(id)?.input ?? null)} in, ${formatCost(prices.get(id)?.output ?? null)} out` : 'unknown'}`,
    edit: async () => {
      const price = await prompt(lab, {
        title: `Price of ${id}`,
        help: 'USD per million input and output tokens, for example: 2 12',
        read: readPrice,
      });
      if (price) prices.set(id, price);
    },
  });
  const conditionChoices = Object.keys(protocol.design.conditions ?? {}).map((value) => ({ value, label: value }));
  const operatorChoices = OPERATOR_MODES.map((value) => ({ value, label: value, detail: OPERATORS[value] }));
  const readName = (text: string): string => {
    const read = readField('name', text);
    checkNameIsFree(lab.dir, read);
    return read;
  };

  return [
    field('models', 'Models', models.join(', ') || 'none yet', () => pickModels(lab, 'Models', models)),
    ...models.filter((id) => unpriced.includes(id) || prices.has(id)).map(priceField),
    { label: 'Protocol', value: `${protocol.name}: ${protocol.summary}`, edit: chooseProtocol },
    {
      label: 'Preset',
      value: presets.find(([, size]) => describeSize(size) === describeSize(choices))?.[0] ?? 'custom',
      edit: choosePreset,
    },
    field('runs', 'Runs', String(runs), () =>
      prompt(lab, { title: 'Runs per model and condition', read: (text) => readField('runs', text) }),
    ),
    field('cycles', 'Cycles', String(cycles), () =>
      prompt(lab, { title: 'Cycles per run, or "unlimited"', read: (text) => readField('cycles', text) }),
    ),
    field('conditions', 'Conditions', conditions.join(', ') || 'default', () =>
      pickSeveral(lab, { title: 'Conditions', choices: conditionChoices, ticked: conditions }),
    ),
    ...(!protocol.design.operator
      ? []
      : [
          field('operator', 'Operator', `${operator}: ${OPERATORS[operator]}`, () =>
            pick(lab, { title: 'Operator', choices: operatorChoices }),
          ),
        ]),
    budgetField(lab, choices),
    field('name', 'Name', name, () => prompt(lab, { title: 'Name', initial: name, read: readName })),
  ];
}

function firstLook({ dir }: Lab, protocol: Protocol): Size & Pick<Choices, 'protocol' | 'name'> {
  return { protocol, name: freeName(dir, protocol.name), ...(Object.values(listPresets(protocol))[0] as Size) };
}

async function start(lab: Lab, choices: Choices): Promise<void> {
  const study = await startStudy(lab, await buildPlan(lab, choices));
  if (study) lab.tell(`To repeat this study, use ${join(study.folder, DESIGN_FILE)}`);
}

export async function setUpByForm(lab: Lab): Promise<void> {
  const hasChoice = (await findProviders(lab.env)).length > 0;
  const models = hasChoice ? await pickModels(lab, 'New study: models', []) : [DEFAULT_LOCAL_MODEL];
  if (!models) return;
  const choices: Choices = {
    ...firstLook(lab, DEFAULT_PROTOCOL),
    models,
    prices: new Map(),
    operator: 'live',
    budget: null,
  };

  const read = async (): Promise<FormContents> => {
    try {
      // Plan without the budget: an unknown price makes a budget invalid, and the user still needs the estimate.
      const { record } = await buildPlan(lab, { ...choices, budget: null });
      const estimate = await estimateWork(plannedWork(record), lab.env);
      const action = {
        label: `Start ${plural(record.sessions.length, 'session')}`,
        detail: '',
        about: estimateParagraph(estimate),
      };
      return { action, fields: buildFields(lab, choices, estimate.unpriced) };
    } catch (error) {
      return {
        action: { label: 'Cannot start', detail: '', about: getErrorMessage(error) },
        fields: buildFields(lab, choices, []),
      };
    }
  };
  await submitForm(lab, 'New study', read, () => start(lab, choices));
}
