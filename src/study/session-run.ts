// One stretch of one agent's life: it connects the loop to the log, the model and the inbox, until something ends it.
import type { Agent, Procedure } from '../agent/agent.js';
import { runAgent } from '../agent/loop.js';
import type { Tool } from '../agent/tool.js';
import type { ModelRequest } from '../models/model.js';
import { findProtocol } from '../protocols/protocols.js';
import type { Gateway, Sender } from '../requests/gateway.js';
import { Progress } from '../requests/progress.js';
import type { NewEvent, Reply } from '../session/events.js';
import type { Completion } from '../session/messages.js';
import { lastStep, type OperatorMessage, type Session } from '../session/session.js';
import { savePictures } from '../store/pictures.js';
import type { SessionLog } from '../store/session-log.js';
import { InputError } from '../text/input-error.js';
import { Interruption, WriteFailure } from './halts.js';
import { awaitReply } from './inbox.js';

export interface RunSurroundings {
  tools?: readonly Tool[];
  gateway: Gateway;
  onEvent(log: SessionLog, event: NewEvent): void;
  onProgress(): void;
}

/** The protocol with just the tools that the session was given. Throws when one of them is not here to be run. */
export function procedureOf({ id, session: { header } }: SessionLog, own: readonly Tool[] = []): Procedure {
  const protocol = findProtocol(header.protocol);
  const tools = header.tools
    .filter(({ hosted }) => !hosted)
    .map(({ name }) => {
      const tool = [...protocol.tools, ...own].find(({ definition }) => definition.name === name);
      if (!tool) throw new InputError(`${id} has the tool ${name} from a script, so only that script can run it.`);
      return tool;
    });
  return { ...protocol, tools };
}

export class SessionRun implements Agent {
  readonly session: Session;
  readonly procedure: Procedure;
  /** The request under way, if any. */
  progress: Progress | undefined;
  /** Whether it is waiting for its turn to send one. */
  queued = false;
  /** Set to end the run when the current cycle does. */
  lastCycle = false;
  private readonly halting = new AbortController();
  private readonly aborting = new AbortController();

  constructor(
    private readonly log: SessionLog,
    private readonly around: RunSurroundings,
  ) {
    this.session = log.session;
    this.procedure = procedureOf(log, around.tools);
  }

  get signal(): AbortSignal {
    return this.aborting.signal;
  }

  get halted(): boolean {
    return this.halting.signal.aborted;
  }

  /** `unwritten` is an event that an earlier run could not write. Rejects with whatever ends the run early. */
  async run(unwritten: NewEvent | undefined): Promise<void> {
    if (unwritten) await this.record(unwritten);
    if (this.session.halt) await this.record({ type: 'resumed' });
    await runAgent(this);
  }

  /** Starts nothing new. A request in flight has been paid for, so it is finished and logged. */
  halt(reason: Error): void {
    this.halting.abort(reason);
  }

  abort(reason: Error): void {
    this.halt(reason);
    this.aborting.abort(reason);
  }

  async record(event: NewEvent): Promise<void> {
    await this.log.record(event).catch((cause: unknown) => {
      throw new WriteFailure(event, cause);
    });
    if (event.type === 'step' || event.type === 'result') await savePictures(this.log, event);
    if (event.type !== 'fault') this.progress = undefined;
    if (event.type === 'cycle_ended' && this.lastCycle) this.halt(new Interruption('after one cycle'));
    this.around.onEvent(this.log, event);
  }

  async inTurn(on: 'model' | 'embedder', work: () => Promise<void>): Promise<void> {
    const model = on === 'model' ? this.session.header.model : { id: this.embedder };
    this.queued = true;
    await this.around.gateway.turn(model, this.halting.signal, () => {
      this.queued = false;
      return work();
    });
  }

  complete(request: Omit<ModelRequest, 'cacheKey'>): Promise<Completion & { ms: number }> {
    const { model, seed } = this.session.header;
    const sender = { ...this.newSender(), lastCost: lastStep(this.session)?.cost };
    return this.around.gateway.complete(model, { ...request, cacheKey: `${seed}/${this.log.name}` }, sender);
  }

  embed(text: string): ReturnType<Agent['embed']> {
    return this.around.gateway.embed(this.embedder, text, this.newSender());
  }

  awaitReply(message: OperatorMessage): Promise<Reply> {
    return awaitReply(this.log, message, this.halting.signal);
  }

  private get embedder(): string {
    return this.session.settings.embedding ?? '';
  }

  private newSender(): Sender {
    this.progress = new Progress();
    return {
      retries: this.session.settings.retries,
      halt: this.halting.signal,
      abort: this.signal,
      progress: this.progress,
      onProgress: this.around.onProgress,
      onFault: (fault) => this.record({ type: 'fault', ...fault }),
    };
  }
}
