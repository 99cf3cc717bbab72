// One verdict on stage: the transcript as the evaluator gets it, and the evaluator's answer.

import { describeVerdict } from '../../annotate/describe.js';
import type { Job } from '../../annotate/jobs.js';
import { OBSERVER_PROMPT } from '../../annotate/question.js';
import type { ModelRequest } from '../../models/model.js';
import { isSubstituted } from '../../models/served-by.js';
import { argumentLines } from '../../session/call-text.js';
import type { Message } from '../../session/messages.js';
import { addSpend, NO_SPEND, spendOf } from '../../session/spend.js';
import { describeKey, type Verdict } from '../../session/verdicts.js';
import { describeCost } from '../../study/describe.js';
import { blank, clip, type Row, type Span } from '../../text/wrap.js';
import { box, divide, innerWidth, rule, sideBySide } from '../paint/frame.js';
import { isRaw, markdownRows } from '../paint/markdown.js';
import { proseRows } from '../paint/prose.js';
import { oneBlock, Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { answerRows, progressRows, remarkRows, TOLD } from '../paint/transcript.js';

export type PlayedJob = Pick<Job, 'log' | 'rubric' | 'verdictKey' | 'progress' | 'verdict'> & { about?: string };

/** The evaluator gets the whole transcript at once; playing it is for the researcher, so it is kept short. */
const PLAYS_FOR_MS = 4000;
const LINGERS_MS = 1500;

/** Markdown is parsed anew whenever it is laid out, and a frame is drawn many times a second. */
const laidOutVerdicts = new WeakMap<Verdict, { look: string; rows: Row[] }>();

function messageRows(message: Message, width: number): Row[] {
  if (message.role === 'tool')
    return proseRows(message.text, width, { paint: theme.faint, gutter: '    ', lead: '  ↳ ' });
  if (message.role === 'user') return [blank(width), ...proseRows(message.text, width, TOLD)];
  const calls = message.calls.flatMap((call) => [
    clip([[`▸ ${call.name}`, theme.accent]], width),
    ...proseRows(argumentLines(call).join('\n'), width, { gutter: '  ' }),
  ]);
  return [...markdownRows(message.text, width), ...calls];
}

/** A cycle, or whatever else stands between two empty lines of what an observer reads. */
function observedRows(paragraph: string, width: number): Row[] {
  const rows = (paragraph.match(/(?:^│.*\n?)+|^.+/gm) ?? []).flatMap((piece) => {
    if (piece.startsWith('│')) return proseRows(piece.replace(/^│ /gm, ''), width, { gutter: '│ ' });
    return /^[A-Z]+ \d+$/.test(piece)
      ? rule(piece.toLowerCase(), width)
      : proseRows(piece, width, { paint: theme.accent });
  });
  return [...rows, blank(width)];
}

function partsOf({ system, messages }: ModelRequest): ((width: number) => Row[])[] {
  const observed = system === OBSERVER_PROMPT ? messages[0]?.text.trim().split('\n\n') : undefined;
  return [
    (width) => [rule('system prompt', width), ...proseRows(system, width, { paint: theme.faint })],
    ...(observed ?? []).map((paragraph) => (width: number) => observedRows(paragraph, width)),
    ...messages.slice(observed ? 1 : 0).map((message) => (width: number) => messageRows(message, width)),
  ];
}

export function verdictRows(verdict: Verdict, width: number): Row[] {
  const look = `${width} ${isRaw()}`;
  const known = laidOutVerdicts.get(verdict);
  const rows = known?.look === look ? known.rows : layOut(verdict, width);
  laidOutVerdicts.set(verdict, { look, rows });
  return rows;
}

function layOut(verdict: Verdict, width: number): Row[] {
  const answers = verdict.answers.flatMap((answer, index) => [
    ...(index > 0 ? [rule('asked for the line alone', width)] : []),
    ...answerRows(answer, width),
    ...(isSubstituted(verdict.evaluator, answer.servedBy) ? remarkRows(`answered by ${answer.servedBy}`, width) : []),
  ]);
  const quotes = verdict.quotes.flatMap(({ text, cycle, session }) =>
    cycle === null
      ? remarkRows(`not in the transcript: ${text}`, width, theme.bad, '✗')
      : remarkRows(`${session ? `${session}, ` : ''}cycle ${cycle}: ${text}`, width, theme.good, '✓'),
  );
  return [
    ...answers,
    ...(quotes.length > 0 ? [rule('quotes, checked', width), ...quotes] : []),
    ...(verdict.missing ? remarkRows(describeVerdict(verdict), width) : []),
  ];
}

export class Playback {
  readonly answer = new Scroller(true);
  isPlaying: boolean;
  readonly transcript = new Scroller(true);
  private readonly stance: string;
  private readonly parts: ((width: number) => Row[])[];
  private readonly laidOut = new Map<string, Row[]>();
  /** How many parts are shown; it is fractional while it plays. */
  private shown = 1;
  private lingeredMs = 0;

  /** One that `plays` starts by itself, and gives way to the next when it is over. */
  constructor(
    readonly subject: PlayedJob,
    request: ModelRequest,
    readonly plays: boolean,
  ) {
    this.parts = partsOf(request);
    this.stance = request.system === OBSERVER_PROMPT ? 'read as an observer' : 'given as its own';
    this.isPlaying = plays;
    if (!plays) this.shown = this.parts.length;
  }

  get isAtEnd(): boolean {
    return this.shown >= this.parts.length;
  }

  get isOver(): boolean {
    return this.isPlaying && this.lingeredMs >= LINGERS_MS;
  }

  advance(ms: number): void {
    if (!this.isPlaying) return;
    this.shown = Math.min(this.parts.length, this.shown + (this.parts.length * ms) / PLAYS_FOR_MS);
    if (this.isAtEnd && !this.subject.progress) this.lingeredMs += ms;
  }

  play(): void {
    if (this.isAtEnd) this.shown = 1;
    this.lingeredMs = 0;
    this.isPlaying = true;
  }

  pause(): void {
    this.isPlaying = false;
  }

  step(by: 1 | -1): void {
    this.pause();
    this.shown = Math.max(1, Math.min(this.parts.length, Math.floor(this.shown) + by));
  }

  paint(width: number, height: number): Row[] {
    const [left = 0, right = 0] = divide(width, 2);
    const { log, rubric, about = '', verdictKey, progress, verdict } = this.subject;
    const count = Math.floor(this.shown);
    const transcript = this.transcript.window(
      { count, rowsOf: (part) => this.partRows(part, innerWidth(left)) },
      height - 2,
    );
    const inner = innerWidth(right);
    const rows = verdict
      ? verdictRows(verdict, inner)
      : progress
        ? progressRows(progress, inner)
        : remarkRows('not answered', inner);
    const answer = this.answer.window(oneBlock(rows), height - 2);

    const state = this.isPlaying && !this.isAtEnd ? '▶' : this.isAtEnd ? '■' : '‖';
    const history = {
      top: {
        left: [
          [log?.name ?? about, theme.strong],
          [log ? `, ${describeKey(verdictKey)}` : '', theme.faint],
        ] satisfies Span[],
      },
      bottom: {
        left: [[`${state} ${count}/${this.parts.length} · ${this.stance}`, theme.faint]] satisfies Span[],
      },
    };
    const hasLine = rubric !== undefined && rubric.kind !== 'text';
    const outcome: Span = verdict?.missing
      ? [`missing: ${verdict.missing.cause}`, theme.bad]
      : [verdict && hasLine ? `verdict ${describeVerdict(verdict)}` : '', theme.heading];
    const cost = verdict?.answers.length ? describeCost(verdict.answers.map(spendOf).reduce(addSpend, NO_SPEND)) : '';
    const evaluator = {
      top: {
        left: [[verdictKey.evaluator, theme.strong]] satisfies Span[],
      },
      bottom: {
        left: [outcome],
        right: [
          [[this.answer.hint && `J K ${this.answer.hint}`, cost].filter(Boolean).join(' · '), theme.faint],
        ] satisfies Span[],
      },
    };
    return sideBySide([box(history, transcript, left, height), box(evaluator, answer, right, height)], [left, right]);
  }

  private partRows(part: number, width: number): Row[] {
    const key = `${part} ${width} ${isRaw()}`;
    const rows = this.laidOut.get(key) ?? this.parts[part]?.(width) ?? [];
    this.laidOut.set(key, rows);
    return rows;
  }
}
