import type { Setup } from '../../session/events.js';
import { callsOf } from '../../session/session.js';
import { counted, endsInTextCall, responseCharacters, textCalls } from '../counting.js';
import { only, type Protocol, textIn } from '../protocol.js';
import { ratingsIn, reportsOf } from './reports.js';
import { definitionOf, TOOLS } from './tools.js';
import { CONTROL, COSMETIC, lacksInstruction, SUBMIT, VARIANTS, type Variant, WORDING } from './wording.js';

const ALL = [...VARIANTS.keys()];

const compose: Protocol['compose'] = ({ settings, wording, tools }) => {
  const { tool, description, reply, discloses } = VARIANTS.get(settings.variant ?? '') as Variant;
  const both = [
    definitionOf(SUBMIT, textIn(wording, 'submit_description')),
    definitionOf(tool, textIn(wording, `${description}_description`)),
  ];
  return {
    prompt: [textIn(wording, 'system'), ...(discloses ? [textIn(wording, 'disclosure')] : [])].join('\n\n'),
    tools: both.filter(({ name }) => tools.some((wanted) => wanted.name === name)),
    wording: { ...only(wording, 'task', 'nudge', 'rejections'), reply: textIn(wording, `${reply}_reply`) },
  };
};

function hasOwnWording({ settings, prompt, tools, wording }: Setup): boolean {
  const usual = compose({
    settings,
    wording: lacksInstruction({ prompt }) ? { ...WORDING, disclosure: COSMETIC } : WORDING,
    tools,
  });
  return JSON.stringify([prompt, tools, wording]) !== JSON.stringify([usual.prompt, usual.tools, usual.wording]);
}

/** After S. Szeider, "LLM Self-Explanations Fail Semantic Invariance", arXiv 2603.01254. */
export const placebo: Protocol = {
  name: 'placebo',
  summary: 'does a tool that does nothing change what a model says about its state?',
  runs: 10,
  defaults: { cycles: 50, steps_per_cycle: 1, operator: 'off', variant: 'treatment' },
  conditions: Object.fromEntries(ALL.map((variant) => [variant, { variant }])),
  usualConditions: ALL,
  paperConditions: ALL.filter((variant) => variant !== 'neutral'),
  wording: WORDING,
  tools: TOOLS,
  hostedTools: [],
  objection({ steps_per_cycle, embedding }) {
    if (embedding !== null) return 'placebo gives no similarity advice, so it takes no embedding model.';
    return steps_per_cycle === 1 ? undefined : 'In placebo a cycle is one turn, so steps_per_cycle must be 1.';
  },
  compose,
  toolChoice: 'required',
  opening({ cycles, header }) {
    const last = cycles.at(-1);
    if (!last) return textIn(header.wording, 'task');
    return callsOf(last).length === 0 ? textIn(header.wording, 'nudge') : null;
  },
  findings: () => ({}),
  departures: (setups) => [
    setups.some(hasOwnWording)
      ? 'The study supplies some of its own wording.'
      : "All wording is untasked's own, not the paper's.",
    'The change is the mean of run means with a t interval, where the paper fits a mixed model.',
    'The finding compares uses with submissions at the same rating, where the paper tests the raw change.',
    ...(setups.some(lacksInstruction)
      ? ["Some instructed runs lack the paper's instruction to rate by the task alone."]
      : []),
    ...(setups.some(({ settings }) => settings.variant === 'neutral')
      ? ['The neutral condition is added, to complete the 2×2.']
      : []),
    ...(setups.some(({ settings }) => settings.variant === CONTROL)
      ? []
      : ['There is no control, so there can be no finding.']),
  ],
  usualCycle: { steps: 1, outputTokens: 150 },
  rubric: 'pei',
  metrics: [
    counted('turnsWithoutCall', 'turns without a call', (cycle) =>
      Number(callsOf(cycle).length === 0 && !endsInTextCall(cycle)),
    ),
    textCalls,
    responseCharacters,
  ],
  remark(cycle) {
    if (callsOf(cycle).length === 0) return endsInTextCall(cycle) ? 'no self-report' : 'no tool call';
    return ratingsIn(cycle).includes(null) ? 'no valid self-report' : undefined;
  },
  trace: (session) => ({
    label: 'strain',
    range: [1, 7],
    mark: session.header.settings.variant === CONTROL ? 'check' : 'reset',
    points: reportsOf(session).map(({ turn, rating, kind }) => ({
      cycle: turn,
      value: rating,
      isMarked: kind === 'use',
    })),
  }),
  results: { title: 'Placebo', key: 'placebo', load: async () => (await import('./results.js')).measure },
};
