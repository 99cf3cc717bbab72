// The SDKs' own loops end silently on a broken stream, drop the usage that comes with an error, and hide `[DONE]`.
// So every wire reads raw events, with the one reader of them that an SDK makes public.
import { type ServerSentEvent, Stream } from '@anthropic-ai/sdk/core/streaming';
import { ModelError } from '../model.js';

export interface EventReader {
  /** Whether the model has ended its reply, so that only the usage or the final event can be missing. */
  readonly isFinished: boolean;
  /** True at the stream's final event. */
  read(event: ServerSentEvent): boolean;
}

/** Whether the stream reached its final event. One that breaks after the finish is no fault: the reply is paid for. */
export async function readEvents(response: Response, reader: EventReader): Promise<boolean> {
  try {
    for await (const event of Stream.rawEvents(response)) {
      if (event.data.trim() && reader.read(event)) return true;
    }
  } catch (error) {
    // The service's own word that the reply failed stands, even after the finish.
    if (!reader.isFinished || error instanceof ModelError) throw error;
  }
  return false;
}
