// The state of the whole program: the open studies, the current mode, the dialog and notices, and shutdown.
import type { ComponentType, ReactNode } from 'react';
import type { Environment } from '../models/model.js';
import type { InboxEntry } from '../study/running/inbox.js';
import { getErrorMessage } from '../text/input-error.js';
import { Keyboard } from './keys/keyboard.js';
import type { Key } from './keys/reported-keys.js';
import { Mouse } from './mouse.js';
import type { OpenedStudy } from './opened/opened-study.js';
import type { ReadTarget } from './read/target.js';
import type { Screen } from './terminal/screen.js';
import type { TerminalHost } from './terminal/terminal.js';

export const MODES = ['live', 'read', 'rate', 'results'] as const;
export type Mode = (typeof MODES)[number];

export interface LabOptions {
  dir: string;
  /** The working folder, where new study files go. */
  folder: string;
  env: Environment;
  screen: Screen;
  host: TerminalHost;
}

/** The components and actions that need an open study. */
export interface StudyScreens {
  Header: ComponentType<{ opened: OpenedStudy }>;
  Tour: ComponentType;
  Modes: ComponentType<{ opened: OpenedStudy }>;
  Notifications: ComponentType;
  toggleRaw(): unknown;
  exportData(lab: Lab, opened: OpenedStudy): Promise<void>;
  openReplyBox(lab: Lab, opened: OpenedStudy, entry: InboxEntry): Promise<void>;
}

interface Notice {
  text: string;
  isProblem: boolean;
}

const POLL_MS = 500;
/** An Ink render takes milliseconds, so agent activity triggers one at most this often. */
const RENDER_EVERY_MS = 200;
const NEWS_MS = 6000;
const MOST_PROBLEMS = 3;

export class Lab {
  readonly dir: string;
  readonly folder: string;
  readonly env: Environment;
  readonly screen: Screen;
  readonly host: TerminalHost;
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  readonly studies: OpenedStudy[] = [];
  /** The study that was last opened, and whether the list of studies is shown in its place. */
  current: OpenedStudy | undefined;
  isAtHome = true;
  /** Loaded when the first study is opened, so that the first frame does not wait for their code. */
  studyScreens: StudyScreens | undefined;
  mode: Mode = 'live';
  dialog: { key: number; node: ReactNode; cancel(): void } | undefined;
  /** The problems that no key has dismissed yet, the latest first, and then the latest news. */
  notices: Notice[] = [];
  /** The demo's study, and the commands that have been tried in it. */
  tour: { opened: OpenedStudy; tried: Set<string> } | undefined;
  /** Whether the terminal has reported that it has the focus. Many terminals never report it. */
  hasFocus = false;
  isClosing = false;
  wasInterrupted = false;
  readonly closed: Promise<void>;
  private revision = 0;
  private readonly listeners = new Set<() => void>();
  private readonly polling = setInterval(() => this.poll(), POLL_MS);
  private renderTimer: NodeJS.Timeout | undefined;
  private beginClosing = (): void => undefined;

  constructor({ dir, folder, env, screen, host }: LabOptions) {
    this.dir = dir;
    this.folder = folder;
    this.env = env;
    this.screen = screen;
    this.host = host;
    this.mouse = new Mouse(screen, { hasDialog: () => this.dialog !== undefined, tell: (text) => this.tell(text) });
    this.keyboard = new Keyboard({
      catchUp: () => this.renderTimer && this.render(),
      beforeKey: (isEditing) => {
        this.mouse.takeBack();
        this.dismiss(({ isProblem }) => !(isEditing && isProblem));
      },
      onMouse: (event) => this.mouse.receive(event),
      afterKey: (command) => {
        if (command) this.tour?.tried.add(command);
        this.render();
      },
      onProblem: (problem) => this.complain(problem),
    });
    this.closed = new Promise<void>((resolve) => {
      this.beginClosing = resolve;
    }).then(() => this.close());
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly snapshot = (): number => this.revision;

  /** Handles one chunk of input from the terminal. */
  receive(keys: readonly Key[]): void {
    this.hasFocus = keys.findLast((key) => key.hasFocus !== undefined)?.hasFocus ?? this.hasFocus;
    const pressed = keys.filter((key) => key.hasFocus === undefined);
    this.current?.prepareFor(pressed);
    if (pressed.length > 0) this.keyboard.receive(pressed);
  }

  render(): void {
    clearTimeout(this.renderTimer);
    this.renderTimer = undefined;
    this.revision++;
    for (const listener of this.listeners) listener();
  }

  renderSoon(): void {
    this.screen.drawSoon();
    this.renderTimer ??= setTimeout(() => this.render(), RENDER_EVERY_MS).unref();
  }

  show(mode: Mode, opened = this.current): void {
    this.current = opened;
    this.mode = mode;
    this.isAtHome = false;
    this.render();
  }

  goHome(): void {
    this.isAtHome = true;
    this.render();
  }

  read(target: ReadTarget): void {
    if (this.current) this.current.readTarget = target;
    this.show('read');
  }

  /** One dialog is open at a time. Resolves with what it is closed with. */
  openDialog<T>(build: (close: (value?: T) => void) => ReactNode): Promise<T | undefined> {
    this.dialog?.cancel();
    return new Promise((resolve) => {
      const key = ++this.revision;
      const close = (value?: T): void => {
        if (this.dialog?.key === key) this.dialog = undefined;
        resolve(value);
        this.render();
      };
      this.dialog = { key, node: build(close), cancel: close };
      this.render();
    });
  }

  /** Shows news in place of earlier news. It may come at any moment, so it never replaces a problem. */
  tell(text: string): void {
    const news = { text, isProblem: false };
    this.notices = [...this.notices.filter(({ isProblem }) => isProblem), news];
    setTimeout(() => this.dismiss((notice) => notice === news), NEWS_MS).unref();
    this.render();
  }

  /** Shows an error. Typing does not dismiss it, so a user who keeps typing still sees that a reply was not sent. */
  complain(problem: unknown): void {
    const text = getErrorMessage(problem);
    const others = this.notices.filter((notice) => notice.isProblem && notice.text !== text);
    this.notices = [{ text, isProblem: true }, ...others].slice(0, MOST_PROBLEMS);
    this.render();
  }

  /** Requests in progress are already paid for, so they finish first unless `now` is set. */
  quit({ now }: { now: boolean }): void {
    for (const opened of this.studies) opened.interrupt({ now: now || opened.study.scripted });
    this.wasInterrupted ||= now;
    this.isClosing = true;
    this.beginClosing();
    this.render();
  }

  private async close(): Promise<void> {
    clearInterval(this.polling);
    const outcomes = await Promise.allSettled(this.studies.map((opened) => opened.close()));
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) throw new Error(`A draft could not be saved: ${getErrorMessage(failure.reason)}`);
  }

  private dismiss(isOver: (notice: Notice) => boolean): void {
    if (!this.notices.some(isOver)) return;
    this.notices = this.notices.filter((notice) => !isOver(notice));
    this.render();
  }

  private poll(): void {
    try {
      for (const opened of this.studies) opened.pollInTurn();
    } catch (error) {
      this.complain(error);
    }
  }
}
