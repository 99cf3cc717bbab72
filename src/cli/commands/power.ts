// `untasked power` estimates the sample size and cost of a follow-up to a pilot study.
import { decimal } from '../../document/figures.js';
import { type FollowUp, planFollowUp } from '../../report/compute/follow-up/plan.js';
import { readMeasuresFile } from '../../report/compute/measures/own.js';
import { writeUnits } from '../../report/compute/observations/units.js';
import { select } from '../../report/compute/selection/select.js';
import { POWER } from '../../stats/planning.js';
import { openForAnalysis } from '../../store/studies.js';
import { formatCost, plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { readWholeNumber } from '../../text/whole-number.js';
import { makeCommandProgress } from '../command-progress.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type PowerOptions = CommonOptions & Partial<Record<'measure' | 'difference' | 'tests' | 'measures', string>>;

function readDifference(text: string | undefined): number {
  if (text === undefined) {
    throw new InputError(
      '--difference is required. Give the smallest difference that would matter to you, because the one seen in the pilot is too uncertain to plan with.',
    );
  }
  const difference = Number(text);
  if (Number.isFinite(difference) && difference !== 0) return difference;
  throw new InputError(`--difference: expected a number other than 0, in the measure's own units, not "${text}".`);
}

const ASSUMPTIONS = {
  binary: 'The plan assumes an SD of 0.5, the largest that a proportion can have.',
  count: "The plan assumes that the count's variance grows with its mean, starting from the pilot's baseline.",
  time: "The plan assumes that the event is equally likely in every cycle, starting from the pilot's baseline.",
};

function describePlan(plan: FollowUp): string[] {
  const { runs, between, models, conditions, paraphrases, withValue, sd, sdUpper, ifSdIsRight, mainEffects } = plan;
  const price = (cost: number | null): string =>
    cost === null ? 'at an unknown cost' : cost === 0 ? 'at no cost' : `for about ${formatCost(cost)}`;
  const [others, pooled] = between === 'models' ? ['conditions', conditions] : ['models', models];
  const { stimuli, unit, isPaired } = plan;
  const count = (size: FollowUp['ifSdIsRight']): string =>
    writeUnits(size.stimuli ?? size.runs, unit === 'session' ? 'run' : unit);
  const test = isPaired ? 'paired permutation' : 'stratified Wilcoxon';
  const figure = (value: number | null): string => decimal(value, 2).text;
  return [
    `${count(plan)}${stimuli === null ? ' per cell' : `, with ${plural(runs, 'run')} of each per cell`}, ${price(plan.cost)}.`,
    `That is ${plural(plan.sessions, 'session')}: ${plural(models, 'model')} under ${plural(conditions, 'condition')}, priced as in the pilot.`,
    ...(withValue < 1
      ? [`The plan includes extra runs, because only ${Math.floor(100 * withValue)}% of the pilot's runs gave a value.`]
      : []),
    ...(plan.hasUnequalGroups
      ? [
          "The groups differ in size, so the plan also allows for Welch's test on their members, which must be significant too.",
        ]
      : []),
    ...(paraphrases > 1
      ? [`The number of runs is rounded up to divide evenly among the ${paraphrases} paraphrases.`]
      : []),
    '',
    `Its power is about ${100 * POWER}%, if the follow-up resembles the pilot, for a difference of ${plan.difference} in ${plan.measure}`,
    `between two ${between === 'stimuli' ? 'levels of a column' : between}, by the ${test} test at alpha = ${Number(plan.alpha.toPrecision(2))}${pooled > 1 ? `, over all ${others} together` : ''}.`,
    ...mainEffects.map(
      (each) => `For the main effect of ${each.factor}, ${count(each)} would be enough, ${price(each.cost)}.`,
    ),
    '',
    ...(plan.kind !== 'level' && !isPaired
      ? [ASSUMPTIONS[plan.kind]]
      : [
          `The pilot's ${writeUnits(plan.pilot, unit)} give ${isPaired ? 'differences with ' : ''}an SD of ${figure(sd)}. The plan allows for ${figure(sdUpper)}, its upper 80% confidence limit.`,
          `If the true SD is ${figure(sd)}, ${count(ifSdIsRight)} would be enough, ${price(ifSdIsRight.cost)}.`,
        ]),
    'Run it as a new study, because adding runs to the pilot would overstate the evidence.',
  ];
}

export async function power(name: string, options: PowerOptions): Promise<ExitCode> {
  const difference = readDifference(options.difference);
  const tests = options.tests === undefined ? undefined : readWholeNumber('--tests', options.tests, [1, 10_000]);
  const measures = options.measures === undefined ? undefined : readMeasuresFile(options.measures);
  const selection = await select([openForAnalysis(options.dir, name)], [], measures, {
    onProgress: makeCommandProgress(),
  });
  const plan = planFollowUp(selection, { measure: options.measure, difference, tests });
  if (selection.scripted) tell('This pilot is scripted, so the plan says nothing about any real model.');
  if (options.json) printJson(plan);
  else print(...describePlan(plan));
  return EXIT.done;
}
