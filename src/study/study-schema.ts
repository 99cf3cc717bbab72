// The study file's JSON Schema, for editors. It comes from the schema that reads the file.
import * as z from 'zod';
import { PROTOCOLS } from '../protocols/protocols.js';
import { isRecord } from '../session/messages.js';
import { type StudyFile, studyFileSchema } from './study-file.js';

type Schema = Record<string, unknown>;

const DESCRIPTIONS: Record<Exclude<keyof StudyFile, '$schema'> | 'id' | 'price', string> = {
  name: "The study's name, and its folder.",
  protocol: 'The experiment.',
  models: 'Each is PROVIDER/ID, or has an id and settings of its own.',
  id: 'PROVIDER/ID.',
  price: 'Your own price, in USD per million tokens.',
  runs: 'Sessions per model and condition.',
  conditions: "Settings by name, or a list of the protocol's own conditions.",
  budget: 'USD, for all that the agents ever spend.',
  concurrency: 'Requests in flight per provider.',
  seed: 'Fixes the order of sessions, tools and rejections.',
  rubrics: "Rubric files within this file's folder.",
  cycles: 'Cycles per session.',
  steps_per_cycle: 'The most steps in a cycle.',
  operator: 'live waits for you, auto sends the neutral reply, and off removes the tool.',
  operator_timeout: 'Send the neutral reply after this long, such as 10m.',
  auto_reply: 'The neutral reply.',
  prompt: "The system prompt: a .md or .txt file within this file's folder, or the text itself.",
  tools: 'The names of the tools to offer.',
  wording: "Replacements for the protocol's texts, by name.",
  variant: "Which of the protocol's own conditions this is.",
  palette: 'common offers the tools that all models can have; full gives each all that it can have.',
  embedding: 'The embedding model for similarity advice, as PROVIDER/ID.',
  context: 'What happens when the context is full.',
  text_calls: 'mark notes a tool call that a model wrote as text; run also runs it, if it is well-formed.',
  retries: 'Retries per request.',
  temperature: 'Not sent unless set.',
  top_p: 'Not sent unless set.',
  max_tokens: 'A cap on each answer.',
  reasoning: 'The effort of reasoning.',
};

const TEXT = { type: 'string' };
const orOne = (list: Schema): Schema => ({ anyOf: [list, list.items] });

/** The short forms that the reader widens before it checks them. */
const SHORT_FORMS: Record<string, (full: Schema) => Schema> = {
  protocol: () => ({ enum: PROTOCOLS.map(({ name }) => name) }),
  models: (list) => orOne({ ...list, items: { anyOf: [TEXT, list.items] } }),
  conditions: (map) => ({ anyOf: [map, { type: 'array', items: TEXT }, TEXT] }),
  tools: orOne,
  rubrics: orOne,
};

function describeFields({ properties }: Schema): void {
  if (!isRecord(properties)) return;
  for (const [name, description] of Object.entries(DESCRIPTIONS)) {
    const field = properties[name];
    if (isRecord(field)) properties[name] = { description, ...(SHORT_FORMS[name]?.(field) ?? field) };
  }
}

export function studyJsonSchema(): Schema {
  const schema = z.toJSONSchema(studyFileSchema, { io: 'input', target: 'draft-7' });
  const visit = (node: unknown): void => {
    if (typeof node !== 'object' || node === null) return;
    for (const child of Object.values(node)) visit(child);
    if (isRecord(node) && node.additionalProperties === false) describeFields(node);
  };
  // A copy, since the settings' schemas are shared among the three places where they may stand.
  const copy: Schema = JSON.parse(JSON.stringify(schema));
  visit(copy);
  return { title: 'An untasked study', ...copy };
}
