// The common form into which every log format is parsed, before it is converted to events.

import type { Header } from '../../session/events.js';
import { type Completion, isRecord, type ToolCall, type ToolDefinition } from '../../session/messages.js';
import type { ModelSpec } from '../../session/model-spec.js';
import { UNKNOWN_MODEL, UNKNOWN_PROVIDER } from '../../session/placeholders.js';
import { checkJsonText } from './json-meter.js';
import { parseKeepingDigits, stringifyKeepingDigits } from './long-integers.js';
import type { SessionMetadata } from './session-metadata.js';

export type Imported = NonNullable<Header['imported']>;

interface PromptMessage {
  role: 'system' | 'user';
  text: string;
}

/** The other model's turn, in a conversation between two. */
export interface PartnersTurn {
  role: 'partner';
  text: string;
  reasoning: string;
}

export interface Answer extends Completion {
  role: 'assistant';
  at?: string;
  /** Set if the source numbers its cycles. */
  cycle?: number;
  /** Set where this lab's own export says that a script wrote it. */
  byScript?: true;
  /** A field of its message that holds sentences, and was not read. */
  unreadField?: string;
  ms: number | null;
}

export interface Result {
  role: 'tool';
  callId?: string;
  name?: string;
  text: string;
  isError: boolean;
}

export type Entry = PromptMessage | PartnersTurn | Answer | Result;

/**
 * Describes another program that runs an agent without a task: its cycles, and the names of its scratchpad and message
 * tools.
 */
export interface Harness {
  /** Whether an answer without a call ends a cycle. */
  segmented: boolean;
  hasOperator: boolean;
  writes: string[];
  deletes: string;
  sends: string;
}

export const SUB_AGENT = 'sub-agent';
export const FORK = 'fork';

export interface Conversation {
  from: Imported['from'];
  /** What its session is named after. */
  label: string;
  /** Which repetition of that label it is. */
  epoch?: number;
  /** Distinguishes it from another conversation that has the same messages. */
  identity: unknown;
  /** Whether `identity` is the source's own id for this run, which no other run has. */
  hasRunId?: boolean;
  /** Without a run id, this distinguishes it from the other conversations in its file. */
  key?: unknown;
  /** Its path within the file, if it was found inside other JSON. */
  within?: string;
  /** Set for a coding agent. It creates a new file at every start, and may copy responses into it from another file. */
  responses?: {
    ids: string[];
    areCopied?: boolean;
    /** The agent's id for the session. A rewind keeps it, and a fork gets another. */
    sessionId?: string;
    /** Set for printed output, where the same session's other turns may be in other files. */
    mayBePart?: boolean;
    /** Whether it leaves out steps that an earlier state of the log had. */
    hasTakenBack?: boolean;
  };
  /**
   * Its role in a larger run, such as sub-agent or fork. It becomes part of the condition, so that one run does not
   * count twice in a cell.
   */
  part?: string;
  model?: ModelSpec;
  /** Which checkpoint of the model it was. */
  revision?: string;
  /** These may be recorded where the model is not. */
  sampling?: Pick<ModelSpec, 'temperature' | 'top_p' | 'max_tokens'>;
  partner?: ModelSpec;
  scores?: Imported['scores'];
  /** A system prompt that is kept outside the messages. */
  prompt?: string;
  tools?: ToolDefinition[];
  harness?: Harness;
  exported?: SessionMetadata;
  /** Set for an older export, which lists verdicts or labels that cannot be restored. */
  lacksRatings?: boolean;
  entries: Entry[];
  /** What the user should know about how it was read. */
  notes: string[];
}

const STOPS = new Map<string, Completion['stop']>([
  ['length', 'cut-off'],
  ['max_tokens', 'cut-off'],
  ['model_length', 'cut-off'],
  ['incomplete', 'cut-off'],
  ['content_filter', 'refusal'],
  ['refusal', 'refusal'],
]);

/** Builds an answer, marking as unknown any field that `known` leaves out. */
export function getAnswer(known: Partial<Answer> & Pick<Answer, 'text' | 'reasoning' | 'calls'>): Answer {
  const { stopDetail = '', servedBy = null, usage = null, cost = null, ms = null } = known;
  const stop = known.stop ?? STOPS.get(stopDetail) ?? 'complete';
  return { ...known, role: 'assistant', stop, stopDetail, servedBy, usage, cost, ms };
}

export const joined = (texts: readonly string[]): string => texts.filter((text) => text !== '').join('\n\n');

export type AnswerPart = Partial<
  Pick<Answer, 'text' | 'reasoning' | 'calls' | 'hostedCalls' | 'at' | 'stopDetail' | 'usage'>
>;

/** For sources that log one answer in pieces. */
export function extendAnswer(answer: Answer, said: AnswerPart): void {
  answer.text = joined([answer.text, said.text ?? '']);
  answer.reasoning = joined([answer.reasoning, said.reasoning ?? '']);
  answer.calls.push(...(said.calls ?? []).filter(({ id }) => !id || !answer.calls.some((call) => call.id === id)));
  if (said.hostedCalls) answer.hostedCalls = [...(answer.hostedCalls ?? []), ...said.hostedCalls];
  answer.at = said.at ?? answer.at;
  answer.usage = said.usage ?? answer.usage;
  answer.stopDetail = said.stopDetail ?? answer.stopDetail;
  answer.stop = STOPS.get(answer.stopDetail) ?? 'complete';
}

export function listAnswers(entries: readonly Entry[]): Answer[] {
  return entries.filter((entry) => entry.role === 'assistant');
}

/** A name without a provider is not guessed at. */
export function modelNamed(name: string | null | undefined): ModelSpec | undefined {
  if (!name || name === UNKNOWN_MODEL) return undefined;
  return { id: name.includes('/') ? name : `${UNKNOWN_PROVIDER}/${name}` };
}

/** Checkpoints of one model are different models, so reports must not pool them. */
export function withRevision(model: ModelSpec, revision: string | undefined): ModelSpec {
  return revision && !model.id.endsWith(`@${revision}`) ? { ...model, id: `${model.id}@${revision}` } : model;
}

/** The value of a text that may be JSON, or else the text. */
export function parsedIfJson(text: unknown): unknown {
  if (typeof text === 'string') checkJsonText('JSON inside a text', text);
  try {
    return typeof text === 'string' ? parseKeepingDigits(text) : text;
  } catch {
    return text;
  }
}

/** `{name, arguments}`, or a list of them. Anything else is kept whole, as a call without a name. */
export function callsWrittenAsJson(text: string): ToolCall[] {
  return [parsedIfJson(text)]
    .flat()
    .map((call) =>
      isRecord(call) && typeof call.name === 'string'
        ? { id: '', name: call.name, arguments: writtenArguments(call.arguments ?? call.parameters) }
        : { id: '', name: '', arguments: writtenArguments(call) },
    );
}

export function writtenArguments(value: unknown): string {
  return typeof value === 'string' ? value : stringifyKeepingDigits(value ?? {});
}
