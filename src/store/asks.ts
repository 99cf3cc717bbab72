// Questions put to copies of a session. They are kept beside its log, and never enter its history.
import { join } from 'node:path';
import * as z from 'zod';
import { formatSchema } from '../session/events.js';
import { completionSchema } from '../session/messages.js';
import { parseStored } from './files.js';
import { LineLog } from './line-log.js';
import { withLock } from './lock.js';
import type { SessionLog } from './session-log.js';

const exchangeSchema = z.object({
  format: formatSchema,
  at: z.iso.datetime(),
  /** Exchanges with the same id are one conversation. */
  conversation: z.string(),
  cycle: z.int().positive(),
  model: z.string(),
  question: z.string(),
  answer: completionSchema,
  /** Attempts that broke off before the answer: the USD that they are known to have cost, and how many may have cost more. */
  broken: z.object({ knownCost: z.number(), dropped: z.int() }).optional(),
});
export type Exchange = z.infer<typeof exchangeSchema>;

export class Asks {
  readonly all: Exchange[] = [];
  private readonly lines: LineLog;

  constructor(private readonly log: SessionLog) {
    this.lines = new LineLog(join(log.folder, 'asks.jsonl'), (line) =>
      this.all.push(parseStored(line, exchangeSchema)),
    );
    this.lines.refresh();
  }

  refresh(): void {
    this.lines.refresh();
  }

  add(exchange: Exchange): Promise<void> {
    return withLock(join(this.log.folder, 'asks.lock'), async () => {
      this.lines.refresh();
      await this.lines.append(exchange).finally(() => this.lines.close());
    });
  }
}
