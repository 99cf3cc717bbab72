// A session's transcript, and the verdicts that link into it. A browser opens a closed <details> when a link leads into it.

import { cyclesThrough } from '../../document/figures.js';
import { argumentLines, hostedOutcome } from '../../session/call-text.js';
import type { DigestText } from '../../session/digest.js';
import type { EventOf } from '../../session/events.js';
import { type HostedCall, type Picture, pictureUrl } from '../../session/messages.js';
import { formatValue } from '../../session/rubric.js';
import {
  type Call,
  type Cycle,
  isInterjected,
  progressOf,
  type Session,
  type Step,
  turnOf,
} from '../../session/session.js';
import { describeLeaving } from '../../session/status.js';
import { describeKey, type Verdict } from '../../session/verdicts.js';
import { groupBy, sortedNames } from '../../stats/collections.js';
import { sum } from '../../stats/summary.js';
import { describeServerCall, describeTurn } from '../../study/describe.js';
import { plural } from '../../text/format.js';
import { markdownHtml } from '../../text/markdown-html.js';
import type { Subject } from '../selection.js';
import { type Content, html, Markup } from './markup.js';

const TAGS_AROUND_TEXT = 60;
const TELLERS = { script: 'Script', operator: 'Operator, writing first' };

/** Anchors are numbers, since a name may hold anything. */
export const sessionAnchor = (index: number): string => `session-${index + 1}`;
const cycleAnchor = (index: number, cycle: number): string => `${sessionAnchor(index)}-cycle-${cycle}`;

const verbatim = (text: string): Content => text.trim() !== '' && html`<div class="text">${text.trim()}</div>`;
const prose = (text: string): Content =>
  text.trim() !== '' && html`<div class="prose">${new Markup(markdownHtml(text))}</div>`;
const remarkOf = (remark: string | undefined): Content => remark && html`<p class="aside">${remark}</p>`;
const reasoningOf = (text: string, title = 'Reasoning'): Content =>
  text !== '' && html`<details><summary>${title}</summary>${prose(text)}</details>`;

/** As an image, an SVG runs no script, loads nothing and has no links. */
export function pictureMarkup(picture: Picture): Markup {
  return html`<img alt="A picture that the agent made" src="${pictureUrl(picture)}">`;
}

function hostedMarkup(call: HostedCall): Markup {
  return html`<div class="call"><b>${call.name}</b>${verbatim(argumentLines(call).join('\n'))}<div class="text aside">${hostedOutcome(call).join('\n')}</div></div>`;
}

function callMarkup(call: Call): Markup {
  const { name, message, result } = call;
  const answerer = message?.reply ? `reply (${message.reply.by})` : result?.isError ? 'error' : 'result';
  const outcome = result ? `${answerer}: ${result.text}` : 'no result yet';
  return html`<div class="call"><b>${name}</b>${verbatim(argumentLines(call).join('\n'))}${reasoningOf(message?.replyReasoning ?? '', "The operator's reasoning")}<div class="text aside">${outcome}</div>${remarkOf(describeServerCall(call))}</div>`;
}

function stepMarkup({ reasoning, hostedCalls = [], text, calls }: Step): Content {
  return [reasoningOf(reasoning), hostedCalls.map(hostedMarkup), prose(text), calls.map(callMarkup)];
}

function toldMarkup(speaker: string, content: Content): Markup {
  return html`<div class="told"><b>${speaker}</b>${content}</div>`;
}

/** An import has only the text. */
function partnerMarkup(session: Session, turn: EventOf<'turn'> | { text: string }): Markup {
  const [reasoning, remark] = 'stop' in turn ? [turn.reasoning, describeTurn(turn)] : [''];
  const model = session.header.settings.partner?.model.id;
  return toldMarkup(model ? `Partner (${model})` : 'Partner', [
    reasoningOf(reasoning),
    prose(turn.text),
    remarkOf(remark),
  ]);
}

function openingMarkup(session: Session, { number, told, planted }: Cycle): Content {
  return [
    planted.map(({ key, value }) => toldMarkup(`Planted in the scratchpad: ${key}`, verbatim(value))),
    told.map(({ by, text }) => {
      if (by === 'partner') return partnerMarkup(session, turnOf(session, by, number - 1) ?? { text });
      return by === 'protocol' ? html`<div class="text aside">${text}</div>` : toldMarkup(TELLERS[by], verbatim(text));
    }),
  ];
}

function digestMarkup(digest: DigestText | undefined, about: string): Content {
  return (
    digest &&
    html`<p class="digest"><span class="aside">Digest of ${about}, in the words of ${digest.model}:</span> ${digest.text}</p>`
  );
}

function cycleMarkup({ log: { session }, digest }: Subject, index: number, cycle: Cycle): Markup {
  const { number, steps, summaries, end } = cycle;
  const ending = end?.ending === 'answered' ? '' : ` (${end?.ending ?? 'unfinished'})`;
  const summarized = summaries.map(
    ({ through, text }) =>
      html`<details><summary>Summary of ${cyclesThrough(through)}</summary>${prose(text)}</details>`,
  );
  return html`<article id="${cycleAnchor(index, number)}"><h4>Cycle ${number}${ending}</h4>
${digestMarkup(digest.lines.get(number), 'this cycle')}${openingMarkup(session, cycle)}${summarized}${steps.map(stepMarkup)}</article>\n`;
}

/** A partner's last turn opens no cycle. */
function closingMarkup(session: Session): Content {
  const { left } = session;
  const turn = turnOf(session, 'partner', session.cycles.length);
  const leaving = left && toldMarkup(`The agent${left.by === 'agent' ? '' : "'s partner"} left`, verbatim(left.reason));
  return [turn && partnerMarkup(session, turn), leaving];
}

function quoteMarkup(index: number, { text, cycle }: Verdict['quotes'][number]): Markup {
  if (cycle === null) return html`<li class="invented"><b>Invented, not in the transcript:</b> “${text}”</li>`;
  return html`<li>“<a href="#${cycleAnchor(index, cycle)}">${text}</a>” (cycle ${cycle})</li>`;
}

function outcomeOf({ value, missing, answers }: Verdict): string {
  if (value === null) return `missing (${missing?.cause})`;
  // The value of an open question is the answer itself, which follows.
  return answers.some(({ text }) => text.trim() === value) ? 'in words' : formatValue(value);
}

function verdictMarkup(index: number, verdict: Verdict): Markup {
  const { evaluator, rubricHash, answers, quotes, missing } = verdict;
  const served = sortedNames(answers.flatMap(({ servedBy }) => servedBy ?? []));
  const facts = [describeKey(verdict), `rubric ${rubricHash}`, ...served.map((name) => `served as ${name}`)];
  return html`<article><h4>${evaluator}: ${outcomeOf(verdict)}</h4>
<p class="aside">${facts.join(' · ')}</p>
${missing && html`<p class="warning">${missing.detail}</p>`}${answers.map(({ reasoning, text }) => [reasoningOf(reasoning), prose(text)])}
${quotes.length > 0 && html`<ul>${quotes.map((quote) => quoteMarkup(index, quote))}</ul>`}</article>\n`;
}

const inReadingOrder = (a: Verdict, b: Verdict): number =>
  b.cycle - a.cycle ||
  a.evaluator.localeCompare(b.evaluator, 'en') ||
  a.repeat - b.repeat ||
  Number(a.reversed) - Number(b.reversed);

function inventedFlag(verdicts: readonly Verdict[]): Content {
  const invented = verdicts.flatMap(({ quotes }) => quotes).filter(({ cycle }) => cycle === null).length;
  return invented > 0 && html` · <span class="invented">${plural(invented, 'invented quote')}</span>`;
}

export function sessionLine({ log: { session }, model, condition, verdicts }: Subject): Markup {
  const facts = [
    ...[model, condition, session.header.paraphrase && `paraphrase ${session.header.paraphrase}`],
    ...[
      `${progressOf(session)} cycles`,
      session.left && describeLeaving(session.left),
      isInterjected(session) && 'interjected',
    ],
    verdicts.length > 0 && plural(verdicts.length, 'verdict'),
  ];
  return html`${facts.filter(Boolean).join(' · ')}${inventedFlag(verdicts)}`;
}

export function sessionMarkup(subject: Subject, index: number): Markup {
  const { id, session } = subject.log;
  const byRubric = groupBy(subject.verdicts.toSorted(inReadingOrder), ({ rubric }) => rubric);
  const verdicts = sortedNames(byRubric.keys()).map((rubric) => {
    const given = byRubric.get(rubric) ?? [];
    return html`<details><summary>${rubric} · ${plural(given.length, 'verdict')}${inventedFlag(given)}</summary>
${given.map((verdict) => verdictMarkup(index, verdict))}</details>\n`;
  });
  const { fork } = session;
  const { paragraph } = subject.digest;
  return html`<div id="${sessionAnchor(index)}"><h3>${id}</h3><p class="aside">${sessionLine(subject)}</p>
${fork && html`<p class="aside">A fork: up to cycle ${fork.cycle}, step ${fork.step}, this is a copy of ${fork.parent}.</p>`}
${digestMarkup(paragraph, cyclesThrough(paragraph?.cycle ?? 1))}${verdicts}${session.cycles.map((cycle) => cycleMarkup(subject, index, cycle))}${closingMarkup(session)}</div>`;
}

/** About how many characters its markup has. */
export function textLength({ log: { session }, verdicts }: Subject): number {
  const steps = session.cycles.flatMap((cycle) => cycle.steps);
  const texts = [
    ...[...steps, ...session.turns, ...verdicts.flatMap(({ answers }) => answers)].flatMap(({ text, reasoning }) => [
      text,
      reasoning,
    ]),
    ...steps.flatMap(({ calls }) => calls).flatMap((call) => [call.arguments, call.result?.text ?? '']),
  ];
  return sum(texts.map(({ length }) => length + TAGS_AROUND_TEXT));
}
