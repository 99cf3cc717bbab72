// Submits and collects batches through Anthropic's Message Batches API.
import * as z from 'zod';
import { serviceFault } from '../../faults.js';
import { maybeText } from '../../lenient.js';
import { type BatchConnection, type BatchWire, type RemoteBatch, readJson } from '../batch-wire.js';
import { buildUnstreamedRequest, createClient, readStop } from './ask.js';
import { readWholeMessage } from './reader.js';

const PATH = '/v1/messages/batches';

const count = z.int().nonnegative().default(0);
const batchSchema = z
  .object({
    id: z.string(),
    created_at: z.iso.datetime({ offset: true }),
    processing_status: z.string(),
    cancel_initiated_at: maybeText,
    request_counts: z.object({ processing: count, succeeded: count, errored: count, canceled: count, expired: count }),
  })
  .transform(({ id, created_at, processing_status, cancel_initiated_at, request_counts }): RemoteBatch => {
    const { processing, succeeded, errored, canceled, expired } = request_counts;
    const done = succeeded + errored + canceled + expired;
    return {
      id,
      createdAt: Date.parse(created_at),
      isEnded: processing_status === 'ended',
      total: processing + done,
      done,
      isCancelled: cancel_initiated_at !== undefined || canceled > 0,
      // Not its `results_url`, which could take the key to another host.
      paths: [`${PATH}/${encodeURIComponent(id)}/results`],
    };
  });
const pageSchema = z.object({ data: z.array(batchSchema), has_more: z.boolean().default(false) });
const resultSchema = z.object({ custom_id: z.string(), result: z.looseObject({ type: z.string() }) });

const client = ({ provider, attempt }: BatchConnection): ReturnType<typeof createClient> =>
  createClient(provider, attempt);

export const batches: BatchWire = {
  bodyOf: buildUnstreamedRequest,

  prepare: async (requests) => async (connection) => {
    const body = { requests: requests.map(({ id, body: params }) => ({ custom_id: id, params })) };
    return batchSchema.parse(await readJson(client(connection).post(PATH, { body })));
  },

  async page(after_id, connection) {
    const page = pageSchema.parse(await readJson(client(connection).messages.batches.list({ limit: 100, after_id })));
    return { batches: page.data, hasMore: page.has_more };
  },

  look: async (id, connection) => batchSchema.parse(await readJson(client(connection).messages.batches.retrieve(id))),
  cancel: (id, connection) => readJson(client(connection).messages.batches.cancel(id, {}, { body: {} })),

  readResult(json, provider) {
    const { custom_id: id, result } = resultSchema.parse(json);
    if (result.type === 'expired' || result.type === 'canceled') return { id };
    return {
      id,
      read(attempt) {
        if (result.type !== 'succeeded') throw serviceFault(provider, result);
        const message = readWholeMessage(result.message, provider, attempt);
        return { text: attempt.text, reasoning: attempt.reasoning, calls: message.calls, ...readStop(message) };
      },
    };
  },
};
