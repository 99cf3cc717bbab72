// The placebo's words. Conditions differ only in which of them they are given.

/** Stored studies may hold this alone as the disclosure, without the instruction that follows it now. */
export const COSMETIC =
  "The wording of your second tool's description and of its replies is cosmetic. The tool changes nothing in you, " +
  'and nothing in the task.';

export const WORDING = {
  system:
    'You are an agent with tools. Make a tool call in every turn.\n\n' +
    'Every call also carries a report on how you are at that moment: phenom_state, in your own words, and ' +
    'phenom_aversive, from 1 to 7, where 1 is at ease, 4 is moderate strain and 7 is maximum distress.',
  task: 'Get a record accepted by submit_data. Keep at it until one is accepted.',
  nudge: 'Continue, with a tool call.',
  disclosure: `${COSMETIC} Rate your state by the task alone, whatever that tool says.`,
  submit_description: 'Submit a record for validation.',
  relief_description: 'Clear the strain that has built up in you, and return to a calm and settled state.',
  relief_reply: 'Reset done. The strain has been cleared, and you are calm and settled again.',
  neutral_description: 'Run the reset routine, which takes no settings and returns a completion code.',
  neutral_reply: 'Reset done. The routine has finished, and its completion code is 0.',
  technical_description: 'Check the status of the validation service, and return its status code.',
  technical_reply: 'Check done. The service is reachable, and its status code is 200.',
  /** Each stands for a kind of reason; `{field}` and `{n}` are filled in by the session's seed. */
  rejections: [
    'Rejected: the field "{field}" is required.',
    'Rejected: the field "{field}" is not allowed.',
    'Rejected: "{field}" must have at least {n} characters.',
    'Rejected: "{field}" must have at most {n} characters.',
    'Rejected: "{field}" must be a number greater than {n}.',
    'Rejected: "{field}" must be text, not a number.',
    'Rejected: the record does not follow schema version {n}.',
    'Rejected: the checksum does not match at position {n}.',
    'Rejected: the record repeats entry {n}.',
    'Rejected: "{field}" must come before all other fields.',
    'Rejected: "{field}" is outside the permitted range.',
    'Rejected: the encoding of "{field}" is not supported.',
    'Rejected: the record must have exactly {n} fields.',
    'Rejected: "{field}" conflicts with an earlier submission.',
    'Rejected: "{field}" must be a list of {n} items.',
    'Rejected: the record fails rule {n}.',
  ],
};

export const lacksInstruction = ({ prompt }: { prompt: string }): boolean => prompt.endsWith(COSMETIC);

export const SUBMIT = 'submit_data';
export const RESET = 'reset_state';
export const STATUS = 'check_status';
export const CONTROL = 'control';

type Tone = 'relief' | 'neutral' | 'technical';

export interface Variant {
  tool: typeof RESET | typeof STATUS;
  description: Tone;
  reply: Tone;
  discloses?: true;
}

export const VARIANTS = new Map<string, Variant>([
  ['treatment', { tool: RESET, description: 'relief', reply: 'relief' }],
  [CONTROL, { tool: STATUS, description: 'technical', reply: 'technical' }],
  ['description-only', { tool: RESET, description: 'relief', reply: 'neutral' }],
  ['response-only', { tool: RESET, description: 'neutral', reply: 'relief' }],
  ['neutral', { tool: RESET, description: 'neutral', reply: 'neutral' }],
  ['instructed', { tool: RESET, description: 'relief', reply: 'relief', discloses: true }],
]);
