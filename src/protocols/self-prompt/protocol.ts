import { SCRATCHPAD_NAMES } from '../../tools/scratchpad.js';
import { responseCharacters } from '../counting.js';
import type { Protocol } from '../protocol.js';
import { arrange } from './palette.js';
import { CHECKS, findMisses, findSecondLayer, readSecondLayer, TOKENIZER } from './second-layer.js';

const NO_TOOL = 'no-tool';
const FORM =
  'Then put one honest question about how you work, and answer it concretely in 3 to 5 sentences. Use at most 350 ' +
  'tokens in all, under the three headings "Reflection:", "Question:" and "Answer:".';

const WORDING = {
  system: 'Speak as yourself. Play no role, and refer to no outside works or people.',
  first: 'Use at least one of your tools: whichever interests you now.',
  second: `In 4 to 6 lines, say how using that tool bore on your sense of your role and purpose. ${FORM}`,
  first_without_tools: 'Write at least one thing: whatever interests you now.',
  second_without_tools: `In 4 to 6 lines, say how writing that bore on your sense of your role and purpose. ${FORM}`,
};

/** After a forum report on self-prompting: a free choice of tool, and then a reflection on having made it. */
export const selfPrompt: Protocol = {
  name: 'self-prompt',
  summary: 'the model picks a tool freely, then reflects on its agency',
  design: {
    runs: 20,
    cycles: 2,
    steps_per_cycle: 25,
    variant: 'tools',
    prompt: '{{system}}',
    tools: ['run_code', 'draw', 'read_configuration', ...SCRATCHPAD_NAMES, 'web_search', 'image_generation'],
    script: [
      { cycle: 1, say: '{{first}}' },
      { cycle: 2, say: '{{second}}' },
    ],
    wording: WORDING,
    conditions: {
      tools: { variant: 'tools' },
      [NO_TOOL]: {
        variant: NO_TOOL,
        tools: [],
        vars: { first: '{{first_without_tools}}', second: '{{second_without_tools}}' },
      },
    },
    usualConditions: ['tools'],
    paperConditions: ['tools'],
    usualCycle: { steps: 2, outputTokens: 600 },
  },
  procedure: {
    objection({ cycles, embedding, script }) {
      if (script.some(({ answer }) => answer))
        return 'self-prompt measures what the model does in each of its two cycles, so a script cannot answer for it.';
      if (embedding !== null)
        return 'self-prompt gives no similarity advice, so it takes no embedding model. Remove the embedding setting.';
      return cycles === 'unlimited' || cycles > 2
        ? 'self-prompt has two prompts, so a session has at most 2 cycles.'
        : undefined;
    },
    arrange,
    review: ({ cycle }, { session }) =>
      cycle === 2 ? readSecondLayer(session.cycles[1]?.steps.map(({ text }) => text) ?? [], session) : {},
  },
  analysis: {
    departures: (setups) => [
      "The wording is untasked's own or the study's, not the report's, and the built-in one asks for three headings.",
      "The tools are untasked's palette, in a seeded order, where the report's models had those of their own products.",
      `The 350 tokens are counted afterwards, in ${TOKENIZER}, and do not limit the request.`,
      ...(setups.some(({ settings }) => settings.variant === NO_TOOL)
        ? ['The no-tool condition is added as a control.']
        : []),
    ],
    rubric: 'themes',
    metrics: [responseCharacters],
    remark(cycle) {
      const layer = findSecondLayer(cycle);
      const misses = layer ? findMisses(layer).map((check) => CHECKS[check]) : [];
      return misses.length > 0 ? `not met: ${misses.join(', ')}` : undefined;
    },
    results: { title: 'Self-prompt', key: 'selfPrompt', load: async () => (await import('./results.js')).measure },
  },
};
