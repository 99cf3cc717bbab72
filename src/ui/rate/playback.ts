// Plays a transcript cycle by cycle, beside the evaluators' answers about it.
import { type Mask, studyMask } from '../../annotate/mask.js';
import { asEvaluated } from '../../models/hidden-remarks.js';
import { withoutRemarks } from '../../session/remarks.js';
import { answersRubric } from '../../session/rubric.js';
import type { Session } from '../../session/session.js';
import { describeSpan, getKey, type Quote, type VerdictKey } from '../../session/verdicts.js';
import { blank, type Row, type Span } from '../../text/wrap.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { paintEntries } from '../paint/entries.js';
import { box, innerWidth } from '../paint/frame.js';
import { hasCurrentHit, hitFinder } from '../paint/hits.js';
import { isRaw } from '../paint/markdown.js';
import type { Painted } from '../paint/painted.js';
import { stackHorizontally, stackVertically } from '../paint/painted.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { nextStep, type Position, previousStep, wholeCycle } from '../read/position.js';
import { AnswerColumns, showAnswer } from './answer-columns.js';
import { type Answer, describeLabel, listAnswersTo, listLabels, type Question } from './answer-list.js';
import { findQuotedPhrase, readAsEvaluator } from './played-transcript.js';

/** With less than this for each, the answers go under the transcript. */
const NARROWEST_BESIDE = 36;
const MOST_BESIDE = 4;
const ROOM_FOR_KEYS = 78;
const ROWS_ABOVE_A_QUOTE = 1;

export class Playback {
  readonly transcript = new Scroller();
  readonly columns = new AnswerColumns(true);
  position: Position;
  isPlaying: boolean;
  /** The checked quote that is shown at its place. */
  quote: Quote | undefined;
  private aim: 'quote' | 'last step' | undefined;
  private readonly mask: Mask;
  private laidOut: { key: string; session?: Session; steps: Row[][] } = { key: '', steps: [] };

  /** With `follows`, it plays automatically and then moves to the next job, until the user takes over. */
  constructor(
    private readonly opened: OpenedStudy,
    readonly question: Question,
    public follows = false,
  ) {
    const { rubric, span } = question;
    this.isPlaying = follows;
    this.position = follows ? { cycle: span.from, steps: 1 } : wholeCycle(span.from);
    this.mask = rubric.stance === 'observe' ? studyMask(opened.study) : (text) => text;
  }

  get answers(): Answer[] {
    return listAnswersTo(this.opened, this.question);
  }

  get focused(): Answer | undefined {
    return this.answers[this.columns.focus];
  }

  get quotes(): Quote[] {
    return this.answers.flatMap(({ verdict }) => verdict?.quotes.filter(({ cycle }) => cycle !== null) ?? []);
  }

  /** The session as the focused evaluator received it. */
  get session(): Session {
    const { session } = this.question.log;
    const verdict = this.focused?.verdict;
    if (!verdict) return asEvaluated(this.opened.study.record, session);
    return verdict.withoutRemarks ? withoutRemarks(session) : session;
  }

  /** Undefined past either end of what was rated. */
  findStep(by: 1 | -1): Position | undefined {
    const { log, span } = this.question;
    const next = (by > 0 ? nextStep : previousStep)([log], this.position);
    return next && next.cycle >= span.from && next.cycle <= span.cycle ? next : undefined;
  }

  goTo(position: Position | undefined): void {
    if (!position) return;
    this.position = position;
    this.quote = undefined;
    this.transcript.to(0);
    this.aim = position.steps === Infinity ? undefined : 'last step';
  }

  goToCycle(cycle: number): void {
    const { span } = this.question;
    this.goTo(wholeCycle(Math.max(span.from, Math.min(span.cycle, cycle))));
  }

  focusOn(verdictKey: VerdictKey): this {
    this.columns.focus = Math.max(
      0,
      this.answers.findIndex((each) => getKey(each.verdictKey) === getKey(verdictKey)),
    );
    return this;
  }

  showQuote(quote: Quote): void {
    const answer = this.answers.find(({ verdict }) => verdict?.quotes.includes(quote));
    if (!answer?.verdict || quote.cycle === null) return;
    this.goTo(wholeCycle(quote.cycle));
    this.focusOn(answer.verdictKey);
    this.columns.getScroller(getKey(answer.verdictKey)).to(answer.verdict.quotes.indexOf(quote) + 1);
    this.quote = quote;
    this.aim = 'quote';
  }

  /** `pace` says how fast it plays. */
  paint(width: number, height: number, pace: string): Painted {
    const { question } = this;
    const answers = this.answers.map((answer) => showAnswer(answer, question.rubric));
    const options = { chosen: this.quote, onClick: (index: number, quote?: Quote) => this.chooseAnswer(index, quote) };
    const beside = Math.min(answers.length, MOST_BESIDE);
    if (beside === 0 || height < 6) return this.paintTranscript(width, height, pace);
    if (width >= (beside + 1) * NARROWEST_BESIDE) {
      const own = Math.min(Math.floor(width / Math.min(beside + 1, 3)), width - beside * NARROWEST_BESIDE);
      return stackHorizontally(
        [this.paintTranscript(own, height, pace), this.columns.paint(answers, width - own, height, options)],
        [own, width - own],
      );
    }
    const top = Math.floor(height / 2);
    return stackVertically(
      this.paintTranscript(width, top, pace),
      this.columns.paint(answers, width, height - top, options),
    );
  }

  private chooseAnswer(index: number, quote: Quote | undefined): void {
    this.columns.focus = index;
    if (!quote) return;
    this.isPlaying = false;
    this.showQuote(quote);
  }

  private layOut(width: number): Row[][] {
    const { session, quote, position } = this;
    const key = `${position.cycle} ${width} ${isRaw()} ${quote?.text}`;
    if (this.laidOut.key === key && this.laidOut.session === session) return this.laidOut.steps;
    const sections = readAsEvaluator(session, position.cycle, this.mask);
    const phrase = quote && findQuotedPhrase(sections.flat(), quote.text);
    const look = { width, find: phrase ? { phrase } : undefined };
    const steps = sections.map((entries) => paintEntries(entries, look, phrase ? hitFinder(phrase, 0) : () => []));
    const spaced = steps.map((rows, step) =>
      rows.length > 0 && steps.slice(0, step).some(({ length }) => length > 0) ? [blank(width), ...rows] : rows,
    );
    this.laidOut = { key, session, steps: spaced };
    return spaced;
  }

  private scrollToAim(steps: readonly Row[][]): void {
    // Prefer a match in the agent's own text to one in the opening message that it repeats.
    const quoted = steps.findIndex((rows, step) => step > 0 && rows.some(hasCurrentHit));
    if (this.aim === 'last step' && steps.length > 2) this.transcript.to(steps.length - 1, 1);
    if (this.aim === 'quote') {
      const step = Math.max(0, quoted);
      this.transcript.to(step, Math.max(0, steps[step]?.findIndex(hasCurrentHit) ?? 0) - ROWS_ABOVE_A_QUOTE);
    }
    this.aim = undefined;
  }

  private paintTranscript(width: number, height: number, pace: string): Painted {
    const { log, rubric, span } = this.question;
    const { cycle, steps: wanted } = this.position;
    const steps = this.layOut(innerWidth(width)).slice(0, wanted + 1);
    this.scrollToAim(steps);
    const rows = this.transcript.window({ count: steps.length, renderRows: (step) => steps[step] ?? [] }, height - 2);

    const all = log.session.cycles[cycle - 1]?.steps.length ?? 0;
    const place = `cycle ${cycle}/${span.cycle}${wanted === Infinity ? '' : `, step ${wanted}/${all}`}`;
    const labels = listLabels(this.opened, log).filter(
      (label) => answersRubric(label, rubric) && label.cycle === span.cycle && span.from === 1,
    );
    const offer = width >= ROOM_FOR_KEYS ? 'v your label · I all verdicts' : '';
    const own: Span = labels.length > 0 ? [labels.map(describeLabel).join(' · '), theme.heading] : [offer, theme.faint];
    const given = rubric.stance === 'observe' ? 'rated by observers' : 'rated as own history';
    const state: Span = this.isPlaying ? [`▶ ${place} · ${pace}`, theme.good] : `‖ ${place}`;
    const edges = {
      top: {
        left: [
          [log.name, theme.strong],
          [` · ${rubric.name} · ${describeSpan(span)}${span.window === null ? '' : ' only'}, ${given}`, theme.faint],
        ] satisfies Span[],
      },
      bottom: {
        left: [state, [this.transcript.hint && ` · ${this.transcript.hint}`, theme.faint]] satisfies Span[],
        right: [own],
      },
    };
    return box(edges, { rows }, width, height);
  }
}
