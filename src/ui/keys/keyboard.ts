// Dispatches each key to the command that it is bound to in the current view.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Key, MouseEvent } from './reported-keys.js';
import { type Binding, listKeys, type Scope } from './scope.js';
import { KEYS, type ScopeName } from './table.js';

/** A string is the reason why the command does not work now; it is shown when its key is pressed. */
export type Handler = ((key: string) => unknown) | string | false | undefined;

export interface KeyLayer {
  scope: ScopeName;
  handlers: Readonly<Record<string, Handler>>;
  /** Set by a text field. */
  onText?: (text: string) => void;
}

export interface Command {
  scope: ScopeName;
  name: string;
  binding: Binding;
  handler: Handler;
}

export interface KeyboardHooks {
  /** Renders whatever has changed since the last render, so that a command acts on what is true now. */
  catchUp(): void;
  /** `isEditing` is set where the key only types or edits in a text field. */
  beforeKey(isEditing: boolean): void;
  /** Returns the key that the mouse event is equivalent to, if any. */
  onMouse(event: MouseEvent): string | undefined;
  /** `command` is `SCOPE.NAME`, when the key meant one. */
  afterKey(command: string | undefined): void;
  onProblem(problem: unknown): void;
}

const LEVELS: Scope['level'][] = ['always', 'dialog', 'view', 'lab'];
const SCOPES = Object.keys(KEYS);
const URGENT = Object.values(KEYS.always.commands).flatMap(listKeys);
const WHITE_SPACE: Record<string, string> = { enter: '\r', 'ctrl+j': '\n', tab: '\t' };
/** Matches "hi there", "it works" or "A question" from the letter that opened a text field as a command. */
const END_OF_A_WORD = /^(?:[a-zA-Z][b-hj-z]|[a-zAI])[ '’]\S/;

const getLevel = ({ scope }: KeyLayer): number => LEVELS.indexOf(KEYS[scope].level);

/** Lists a scope's commands. Omit `handlers` for a view that is not on screen. */
export function listCommands(scope: ScopeName, handlers: KeyLayer['handlers'] = {}): Command[] {
  const { commands }: Scope = KEYS[scope];
  return Object.entries(commands).map(([name, binding]) => ({ scope, name, binding, handler: handlers[name] }));
}

/**
 * Removes and returns the text at the start of a chunk of input. Without bracketed paste, a line break followed by more
 * text in the same chunk is taken as a paste, so it is inserted and does not submit the field.
 */
function takeText(keys: Key[], isSpaceBound: boolean): string {
  const printed = ({ name, text }: Key): string | undefined => (isSpaceBound && name === 'space' ? undefined : text);
  const getTypedText = (key: Key): string | undefined => printed(key) ?? WHITE_SPACE[key.name];
  const firstCommand = keys.findIndex((key) => getTypedText(key) === undefined);
  const leading = firstCommand < 0 ? keys : keys.slice(0, firstCommand);
  const firstBreak = leading.findIndex(({ name }) => name === 'enter' || name === 'tab');
  const isPaste = firstBreak >= 0 && leading.slice(firstBreak).some(({ text }) => text !== undefined);
  const end = keys.findIndex((key) => (isPaste ? getTypedText(key) : printed(key)) === undefined);
  return keys
    .splice(0, end < 0 ? keys.length : end)
    .map(getTypedText)
    .join('');
}

export class Keyboard {
  timesTyped = 0;
  private readonly layers = new Set<KeyLayer>();
  private readonly listeners = new Set<() => void>();
  private readonly reads: Key[][] = [];
  private isDraining = false;
  private isNotifying = false;
  /**
   * Whether the current run of printable keys included an unbound one, which suggests that the user is typing prose.
   */
  private followsStrayText = false;
  /** The last key, if it was a letter, and what has been typed into a field since. */
  private typedAfterLetter: string | undefined;
  /** Unfinished commands, and other work that keys must wait for. */
  private readonly running = new Set<Promise<unknown>>();
  private readonly awaited = new Set<Promise<unknown>>();
  private wake = (): void => undefined;

  constructor(private readonly hooks: KeyboardHooks) {}

  /** Every command that is available now, the most specific first. */
  get commands(): Command[] {
    const layers = [...this.layers].sort(
      (a, b) => getLevel(a) - getLevel(b) || SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope),
    );
    const { hasDialog } = this;
    return layers
      .filter((layer) => !hasDialog || getLevel(layer) <= LEVELS.indexOf('dialog'))
      .flatMap(({ scope, handlers }) => listCommands(scope, handlers));
  }

  get hasDialog(): boolean {
    return [...this.layers].some(({ scope }) => KEYS[scope].level === 'dialog');
  }

  /** Whether every key that was received has been handled. */
  get isIdle(): boolean {
    return !this.isDraining;
  }

  /** A running command may be about to open a prompt, so keys typed in the meantime are held for that prompt. */
  private get isBusy(): boolean {
    return this.awaited.size > 0 || (this.running.size > 0 && !this.hasDialog);
  }

  private get textField(): KeyLayer['onText'] {
    return [...this.layers].find((layer) => layer.onText)?.onText;
  }

  add(layer: KeyLayer): () => void {
    this.layers.add(layer);
    this.notify();
    return () => {
      this.layers.delete(layer);
      this.notify();
    };
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** One React commit changes many layers, so listeners are notified once, after it. */
  notify(): void {
    if (this.isNotifying) return;
    this.isNotifying = true;
    queueMicrotask(() => {
      this.isNotifying = false;
      for (const listener of this.listeners) listener();
      this.wake();
    });
  }

  receive(keys: Key[]): void {
    this.reads.push(keys);
    this.wake();
    if (this.isIdle) void this.drain();
  }

  /** Holds keys until `loading` settles, so that they reach the screen that it opens. */
  waitFor<T>(loading: Promise<T>): Promise<T> {
    this.track(this.awaited, loading);
    return loading;
  }

  /** Runs a command as if its key were pressed. Returns false if the command is not available on screen. */
  run({ scope, name }: Pick<Command, 'scope' | 'name'>): boolean {
    const command = this.commands.find((each) => each.scope === scope && each.name === name && each.handler);
    if (command) this.hooks.afterKey(this.carryOut(command, listKeys(command.binding)[0] ?? ''));
    return command !== undefined;
  }

  private track(among: Set<Promise<unknown>>, work: Promise<unknown>): void {
    among.add(work);
    // Wait one turn of the event loop, so that whatever the work triggers can start and be drawn.
    void Promise.allSettled([work]).then(async () => {
      await nextTurn();
      among.delete(work);
      this.wake();
    });
  }

  /** Waits until no command is busy. Urgent keys such as Ctrl+C are handled immediately. */
  private async whileBusy(): Promise<void> {
    while (this.isBusy) {
      for (const keys of this.reads) {
        const index = keys.findIndex(({ name }) => URGENT.includes(name));
        for (const key of index < 0 ? [] : keys.splice(index, 1)) this.hooks.afterKey(this.press(key));
      }
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }

  /** Each key waits for the render that the last one caused: `i` and then text must find the reply box open. */
  private async drain(): Promise<void> {
    this.isDraining = true;
    for (let keys = this.reads[0]; keys; keys = this.reads[0]) {
      if (this.isBusy) await this.whileBusy();
      if (keys[0]?.text === undefined || !this.textField) {
        this.hooks.catchUp();
        // React renders in a microtask.
        await Promise.resolve();
      }
      if (!keys[0]?.mouse) this.hooks.beforeKey(this.isEditing(keys[0]));
      const text = this.textField ? takeText(keys, this.findCommand('space') !== undefined) : '';
      const key = text === '' ? keys.shift() : undefined;
      if (keys.length === 0) this.reads.shift();
      if (text !== '') this.type(text);
      else this.hooks.afterKey(key && this.press(key));
      await nextTurn();
    }
    this.isDraining = false;
  }

  private isEditing(key: Key | undefined): boolean {
    if (!key || !this.textField) return false;
    return key.text !== undefined || this.findCommand(key.name)?.scope === 'editing';
  }

  /** Only the field renders for this, and not the rest of the screen. */
  private type(text: string): void {
    this.textField?.(text);
    this.timesTyped++;
    if (this.typedAfterLetter !== undefined) this.typedAfterLetter += text;
    this.notify();
  }

  private press({ name: reported, text, mouse }: Key): string | undefined {
    const pressed = (mouse ? this.hooks.onMouse(mouse) : reported) ?? '';
    // Enter arrives as a line feed when it was typed before the lab took the terminal.
    const key = pressed === 'ctrl+j' && !this.textField ? 'enter' : pressed;
    const command = this.findCommand(key);
    // A sentence that was typed outside a field may have opened a form or a box, which its Enter would then submit.
    const isStray = this.followsStrayText || END_OF_A_WORD.test(this.typedAfterLetter ?? '');
    const endsStrayText = key === 'enter' && isStray && this.hasDialog;
    this.typedAfterLetter = /^[a-z]$/i.test(key) ? key : undefined;
    this.followsStrayText = text !== undefined && key !== 'paste' && (this.followsStrayText || !command);
    if (endsStrayText)
      this.hooks.onProblem(
        'Enter was ignored, because you may have opened this by accident while typing. Press it again to continue.',
      );
    return endsStrayText ? undefined : command && this.carryOut(command, key);
  }

  private findCommand(key: string): Command | undefined {
    const bound = this.commands.filter(({ binding, handler }) => handler && listKeys(binding).includes(key));
    return bound.find(({ handler }) => typeof handler === 'function') ?? bound[0];
  }

  private carryOut({ scope, name, handler }: Command, key: string): string | undefined {
    if (typeof handler !== 'function') {
      this.hooks.onProblem(handler);
      return undefined;
    }
    // A failing command must not crash the running agents.
    const onProblem = (error: unknown): void => this.hooks.onProblem(error);
    try {
      const outcome = handler(key);
      if (outcome instanceof Promise) this.track(this.running, outcome.catch(onProblem));
    } catch (error) {
      onProblem(error);
    }
    return `${scope}.${name}`;
  }
}
