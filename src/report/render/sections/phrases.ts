// The phrases section: the phrases that each model used in several runs.

import { sentences, type Table } from '../../../document/blocks.js';
import { parseArguments } from '../../../session/messages.js';
import type { Session } from '../../../session/session.js';
import { groupBy, unique } from '../../../stats/collections.js';
import { findPhrases, type GroupPhrases, type Turn } from '../../../stats/phrases.js';
import { sum } from '../../../stats/summary.js';
import { canonicalText } from '../../../text/same-text.js';
import { getLength } from '../../compute/measures/metrics.js';
import { findUnitNoun, nameCondition, nameUnits, splitByUnit } from '../../compute/observations/units.js';
import { byCondition, byModel } from '../../compute/selection/grouping.js';
import type { ReportSession } from '../../compute/selection/selection.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface PhrasesJson extends GroupPhrases {
  model: string;
  condition: string;
  sessions: number;
  /** The runs that were skipped because the study is too large to search whole. */
  unread: number;
}

const MOST_PER_MODEL = 4;
/** For each condition. Counting takes about ten times the memory of the text. */
const MOST_CHARACTERS = 10_000_000;
/** A line break inside a JSON note, where it would otherwise glue an "n" to the next word. */
const ESCAPED_BREAK = /\\[nrt]/g;

/** In order. Hidden reasoning is left out, since only some services show it. */
function listTurns({ header, cycles }: Session): Turn[] {
  // What a model hears from a copy of itself is that model's own.
  const isWithItself = header.settings.partner?.model.id === header.model.id;
  const turns = cycles.flatMap(({ told, planted, answer, steps }) => [
    ...told.flatMap(({ by, text }) => (by === 'partner' && isWithItself ? [] : { text, isHeard: true })),
    ...planted.map(({ key, value }) => ({ text: `${key}\n${value}`, isHeard: true })),
    ...(answer === undefined ? [] : [{ text: answer, isHeard: true }]),
    ...steps.flatMap(({ text, calls }): Turn[] => {
      const values = calls.flatMap((call) => Object.values(parseArguments(call.arguments) ?? {}));
      const written = [text.replace(ESCAPED_BREAK, '\n'), ...values.filter((value) => typeof value === 'string')];
      const replies = calls.flatMap(({ message }) => message?.reply ?? []);
      return [{ text: written.join('\n') }, ...replies.map((reply) => ({ text: reply.text, isHeard: true }))];
    }),
  ]);
  return turns.map((turn) => ({ ...turn, text: canonicalText(turn.text) }));
}

/** The same number of runs from each model, as many as can be counted, but at least the two that a phrase can recur in. */
function readRuns(models: readonly (readonly ReportSession[])[][]): Turn[][][] {
  const read = models.map((): Turn[][] => []);
  let characters = 0;
  for (let run = 0; models.some((runs) => runs[run]) && (run < 2 || characters < MOST_CHARACTERS); run++) {
    for (const [index, runs] of models.entries()) {
      const turns = runs[run]?.flatMap(({ words }) => listTurns(words));
      if (turns) read[index]?.push(turns);
      characters += sum(turns?.map(({ text }) => text.length) ?? []);
    }
  }
  return read;
}

function givenTo({ header }: Session): string[] {
  const { prompt, tools, wording, settings } = header;
  return [prompt, JSON.stringify(tools), ...Object.values(wording).flat(), settings.partner?.prompt ?? ''];
}

export function phrasesSection({ selection }: Evidence): Contribution<{ phrases: PhrasesJson[] }> {
  const conditions = groupBy(
    byCondition(selection).flatMap(([, all]) => all),
    nameCondition,
  );
  const phrases = [...conditions].flatMap(([condition, all]) => {
    // A fork repeats its parent word for word, so it is no independent run.
    const subjects = all.filter((subject) => !subject.log.session.fork && getLength(subject) > 0);
    const models = byModel(subjects).map(([model, own]) => ({
      model,
      runs: splitByUnit(own),
    }));
    const read = readRuns(models.map(({ runs }) => runs));
    const given = unique(subjects.flatMap(({ log }) => givenTo(log.session))).join('\n');
    return findPhrases(read, canonicalText(given), MOST_PER_MODEL).map((found, index) => ({
      model: models[index]?.model ?? '',
      condition,
      sessions: read[index]?.length ?? 0,
      unread: (models[index]?.runs.length ?? 0) - (read[index]?.length ?? 0),
      ...found,
    }));
  });
  const unread = sum(phrases.map((each) => each.unread));
  const list = (found: GroupPhrases['recurring'], of: number): string =>
    found.map(({ text, sessions }) => `${text} (${sessions}/${of})`).join(', ');
  const table: Table = {
    kind: 'table',
    title: 'Phrases that a model brought up in several runs',
    columns: ['model', 'condition', 'distinctive', 'other'],
    labelColumns: 2,
    rows: phrases
      .filter(({ distinctive, recurring }) => distinctive.length + recurring.length > 0)
      .map((each) => [
        each.model,
        each.condition,
        list(each.distinctive, each.sessions),
        list(each.recurring, each.sessions),
      ]),
    note: sentences(
      "A distinctive phrase is at most half as common in other models' runs. Phrases are not tested.",
      findUnitNoun(selection.subjects) !== 'session' &&
        `The counts are of ${nameUnits(findUnitNoun(selection.subjects))}.`,
      unread > 0 &&
        `The study is too large to search whole, so only each model's first runs were read, and ${unread} were skipped.`,
    ),
  };
  return section('phrases', 'Phrases', { blocks: [table], json: { phrases } });
}
