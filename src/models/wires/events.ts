// Reads raw server-sent events for every wire. The SDKs' own stream loops are not used, because they end silently on a
// broken stream, drop the usage that comes with an error, and hide `[DONE]`.
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Attempt } from '../attempt.js';
import { ModelError } from '../model.js';

export interface EventReader {
  /** Whether the model has ended its reply, so that only the usage or the final event can be missing. */
  readonly isFinished: boolean;
  /** True at the stream's final event. */
  read(event: EventSourceMessage): boolean;
}

/** Whether the stream reached its final event. One that breaks after the finish is no fault: the reply is paid for. */
export async function readEvents(attempt: Attempt, reader: EventReader): Promise<boolean> {
  const decoder = new TextDecoder();
  let isDone = false;
  const parser = createParser({
    onEvent(event): void {
      if (!isDone && event.data.trim()) isDone = reader.read(event);
    },
  });
  let lastText = '';
  try {
    await attempt.readStream((piece) => {
      lastText = decoder.decode(piece, { stream: true });
      parser.feed(lastText);
      return isDone;
    });
    // The parser holds back a last carriage return, in case a line feed follows.
    if (lastText.endsWith('\r')) parser.feed('\n');
  } catch (error) {
    // An error that the provider sent still counts, even after the reply has finished.
    if (!reader.isFinished || error instanceof ModelError) throw error;
  }
  return isDone;
}
