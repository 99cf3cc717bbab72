// The built program in a real pseudo-terminal, seen through a terminal emulator.
import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import unicode from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { PROGRAM, until } from './workspace.js';

export const KEY = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageUp: '\x1b[5~',
};
export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) - 96);
/** Cells count from 0. */
const mouse = (button, end, row, column) => `\x1b[<${button};${column + 1};${row + 1}${end}`;
export const drag = (from, to) => mouse(0, 'M', ...from) + mouse(0, 'm', ...to);
export const click = (row, column = 4) => drag([row, column], [row, column]);
export const wheel = (direction, row, column = 4) => mouse(direction === 'up' ? 64 : 65, 'M', row, column);
export const FOCUS = { gained: '\x1b[I', lost: '\x1b[O' };
export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

/** Escape as some terminals report it, which the lab need not wait to tell from the start of a sequence. */
export const REPORTED_ESCAPE = '\x1b[27u';

export class Terminal {
  raw = '';
  bells = 0;
  titles = [];

  /** Runs `untasked COMMAND` in a workspace, or `program` with these parameters. */
  constructor(workspace, command, { columns = 80, rows = 24, program, env } = {}) {
    this.emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    this.emulator.loadAddon(new unicode.Unicode11Addon());
    this.emulator.unicode.activeVersion = '11';
    this.emulator.onBell(() => this.bells++);
    this.emulator.onTitleChange((title) => this.titles.push(title));

    const parameters = program ? command : [PROGRAM, ...command.split(' ').filter(Boolean)];
    const options = {
      cols: columns,
      rows,
      cwd: workspace.folder,
      env: { ...workspace.env, TERM: 'xterm-256color', ...env },
    };
    this.process = pty.spawn(program ?? process.execPath, parameters, options);
    this.process.onData((data) => {
      this.raw += data;
      this.emulator.write(data);
    });
    this.exited = new Promise((resolve) =>
      this.process.onExit(({ exitCode }) => this.emulator.write('', () => resolve(exitCode))),
    );
    workspace.children.push(this.process);
  }

  get lines() {
    const { active } = this.emulator.buffer;
    return Array.from({ length: this.emulator.rows }, (_, row) =>
      active.getLine(active.baseY + row).translateToString(true, 0, this.emulator.cols),
    );
  }

  get text() {
    return this.lines.join('\n');
  }

  get cursor() {
    const { cursorX, cursorY } = this.emulator.buffer.active;
    return { column: cursorX, row: cursorY };
  }

  /** The modes that the lab changes. */
  get modes() {
    return {
      screen: this.emulator.buffer.active.type,
      bracketedPaste: this.emulator.modes.bracketedPasteMode,
      mouse: this.emulator.modes.mouseTrackingMode,
      reportsFocus: this.emulator.modes.sendFocusMode,
      wraps: this.emulator.modes.wraparoundMode,
      showsCursor: this.raw.lastIndexOf('\x1b[?25h') >= this.raw.lastIndexOf('\x1b[?25l'),
    };
  }

  cellAt = (row, column) => this.emulator.buffer.active.getLine(row).getCell(column).getChars();
  has = (wanted) => (typeof wanted === 'string' ? this.text.includes(wanted) : wanted.test(this.text));

  shows(wanted, patienceMs) {
    return until(
      () => this.has(wanted),
      () => `${wanted} on:\n${this.text}`,
      patienceMs,
    );
  }

  loses(unwanted) {
    return until(
      () => !this.has(unwanted),
      () => `no ${unwanted} on:\n${this.text}`,
    );
  }

  /**
   * Pieces come at a person's pace, but a busy program reads several at once. A bare Escape would then be Alt with the
   * next key, so it is sent as a sequence. Text after Enter or Tab in a field would be a paste: wait for the screen first.
   */
  async press(...pieces) {
    for (const piece of pieces) {
      this.process.write(piece === KEY.escape ? REPORTED_ESCAPE : piece);
      await sleep(40);
    }
  }

  resize(columns, rows) {
    this.emulator.resize(columns, rows);
    this.process.resize(columns, rows);
  }
}

export const RESTORED = {
  screen: 'normal',
  bracketedPaste: false,
  mouse: 'none',
  reportsFocus: false,
  wraps: true,
  showsCursor: true,
};
