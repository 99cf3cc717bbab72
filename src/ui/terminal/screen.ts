// The only code that writes to the terminal. It takes each frame from Ink, fills in its canvases, and sends only the
// rows that changed. Ink's own writer clears the terminal for every full-screen frame, which flickers.
import type { DOMElement } from 'ink';
import { safeLine } from '../../text/safe.js';
import { blank, type Row } from '../../text/wrap.js';
import type { MouseHandlers } from '../paint/painted.js';

/** Streaming frames may use this share of one core, and are between `leastMs` and `mostMs` apart. */
const STREAMING = { share: 0.03, leastMs: 80, mostMs: 200 };

/** The placeholder that marks a canvas's left edge in Ink's frame. */
export const CANVAS_MARK = '@';

type PaintRows = (width: number, height: number) => readonly Row[];

/** A part of Ink's frame that takes the mouse. With `paint`, it is a canvas. */
export interface Area extends MouseHandlers {
  paint?: PaintRows;
  height?: number;
}

/** A cell of an element, counted from 0. */
export interface Cursor {
  element: DOMElement;
  row: number;
  column: number;
}

interface Rectangle {
  top: number;
  left: number;
  width: number;
  height: number;
}

export interface Output {
  readonly columns: number;
  readonly rows: number;
  write(text: string): void;
}

function locateInFrame(element: DOMElement): Rectangle {
  const { top = 0, left = 0, width = 0, height = 0 } = element.yogaNode?.getComputedLayout() ?? {};
  const parent = element.parentNode && locateInFrame(element.parentNode);
  return { top: top + (parent?.top ?? 0), left: left + (parent?.left ?? 0), width, height };
}

export class Screen {
  private frame = '';
  private readonly areas = new Map<DOMElement, Area>();
  /** The row of the screen at which each line of Ink's frame starts, and the row after the last. */
  private lineStarts: number[] = [];
  private cursor: Cursor | undefined;
  /** The canvas that takes the remaining height, as it was last painted. */
  private mainCanvas = { width: 0, height: 0, rows: [] as readonly Row[] };
  private shown: string[] = [];
  private shownCursor: string | undefined;
  private title = 'untasked';
  private takesMouse = true;
  private shownSettings = '';
  private isDrawQueued = false;
  private streamingTimer: NodeJS.Timeout | undefined;
  private lastFrame = { at: 0, gapMs: STREAMING.leastMs };

  constructor(readonly output: Output) {}

  setFrame(frame: string): void {
    this.frame = frame;
    this.draw();
  }

  /** Returns the function that removes it. */
  addArea(element: DOMElement, area: Area): () => void {
    this.areas.set(element, area);
    this.draw();
    return () => void this.areas.delete(element);
  }

  setCursor(cursor: Cursor | undefined): void {
    this.cursor = cursor;
    this.draw();
  }

  setTitle(title: string): void {
    if (title === this.title) return;
    this.title = title;
    this.draw();
  }

  /** Clicks and the wheel only. Reports of movement would leave a terminal no way to select. */
  setMouse(takesMouse: boolean): void {
    if (takesMouse === this.takesMouse) return;
    this.takesMouse = takesMouse;
    this.draw();
  }

  /** Schedules a frame without a React render. It is used for tokens, which can arrive by the thousand each second. */
  drawSoon(): void {
    this.streamingTimer ??= setTimeout(() => this.drawStreaming(), this.lastFrame.gapMs).unref();
  }

  /** Redraws everything, for when another program may have drawn on the terminal. */
  redraw(): void {
    this.shown = [];
    this.shownSettings = '';
    this.shownCursor = undefined;
    this.draw();
  }

  ring(): void {
    this.output.write('\x07');
  }

  /** The area that was last drawn at a cell of the screen, and the place of that cell in it. */
  areaAt(row: number, column: number): [area: Area, row: number, column: number] | undefined {
    for (const [element, area] of this.areas) {
      const { top, left, width, height } = this.locate(element);
      if (row >= top && row < top + height && column >= left && column < left + width)
        return [area, row - top, column - left];
    }
    return undefined;
  }

  /** Every row of the screen, for a frame from Ink. */
  compose(frame: string, { keepCanvas = false } = {}): string[] {
    const { rows } = this.output;
    const lines = frame.split('\n');
    const canvases = new Map<number, Area & { width: number }>();
    for (const [element, area] of this.areas) {
      const place = area.paint && locateInFrame(element);
      if (place?.width && lines[place.top]?.includes(CANVAS_MARK))
        canvases.set(place.top, { ...area, width: place.width });
    }
    const taken = [...canvases.values()].reduce((sum, { height = 0 }) => sum + height - 1, lines.length);

    const blocks = lines.map((line, index) => {
      const canvas = canvases.get(index);
      if (!canvas?.paint) return [line];
      const { paint, width, height = Math.max(0, rows - taken) } = canvas;
      if (height === 0) return [];
      const painted = canvas.height ? paint(width, height) : this.paintMain(paint, width, height, keepCanvas);
      const [before = '', after = ''] = line.split(CANVAS_MARK);
      return Array.from(
        { length: height },
        (_, row) => before + (painted[row] ?? blank(width)) + after.slice(width - 1),
      );
    });
    const composed = blocks.flat();
    // A frame that is too tall is cut at the top, because dialogs and hints are at the bottom.
    this.lineStarts = [Math.min(0, rows - composed.length)];
    for (const { length } of blocks) this.lineStarts.push((this.lineStarts.at(-1) ?? 0) + length);
    return [...composed, ...Array<string>(Math.max(0, rows - composed.length)).fill('')].slice(-rows);
  }

  private paintMain(paint: PaintRows, width: number, height: number, mayKeep: boolean): readonly Row[] {
    if (!mayKeep || this.mainCanvas.width !== width || this.mainCanvas.height !== height)
      this.mainCanvas = { width, height, rows: paint(width, height) };
    return this.mainCanvas.rows;
  }

  /** Where an element of Ink's frame is on the screen. */
  private locate(element: DOMElement): Rectangle {
    const place = locateInFrame(element);
    const [top = 0, bottom = top] = [place.top, place.top + place.height].map((line) => this.lineStarts[line]);
    return { ...place, top, height: bottom - top };
  }

  /** One commit sets the frame, its areas and the cursor, so drawing waits for them all. */
  private draw(): void {
    if (this.isDrawQueued) return;
    this.isDrawQueued = true;
    queueMicrotask(() => {
      this.isDrawQueued = false;
      // While the user types, reuse the painted panes so that each letter appears immediately.
      const isTyping = this.cursor !== undefined;
      this.flush(this.compose(this.frame, { keepCanvas: isTyping }));
      if (!isTyping) return;
      // A full frame is least likely to delay the next letter if it is drawn right after this one.
      const isDue = performance.now() - this.lastFrame.at > this.lastFrame.gapMs / 2;
      if (this.streamingTimer && isDue) setImmediate(() => this.drawStreaming());
      else this.drawSoon();
    });
  }

  private drawStreaming(): void {
    clearTimeout(this.streamingTimer);
    this.streamingTimer = undefined;
    const started = performance.now();
    this.flush(this.compose(this.frame));
    const at = performance.now();
    const affordable = Math.min(STREAMING.mostMs, Math.max(STREAMING.leastMs, (at - started) / STREAMING.share));
    this.lastFrame = { at, gapMs: (this.lastFrame.gapMs + affordable) / 2 };
  }

  private flush(rows: string[]): void {
    const settings = `\x1b]2;${safeLine(this.title)}\x1b\\\x1b[?1000${this.takesMouse ? 'h' : 'l'}`;
    if (settings !== this.shownSettings) this.output.write(settings);
    this.shownSettings = settings;
    const changes = rows
      .map((row, index) => (row === this.shown[index] ? '' : `\x1b[${index + 1}H\x1b[2K${row}`))
      .join('');
    // The terminal's own cursor marks the caret, so that an input method composes in the right place.
    const field = this.cursor && this.locate(this.cursor.element);
    const { row = 0, column = 0 } = this.cursor ?? {};
    const cursor = field ? `\x1b[${field.top + row + 1};${field.left + column + 1}H\x1b[?25h` : '';
    if (changes === '' && cursor === this.shownCursor) return;
    this.shown = rows;
    this.shownCursor = cursor;
    this.output.write(`\x1b[?2026h\x1b[?25l${changes}${cursor}\x1b[?2026l`);
  }
}
