// The groups section: how each behaviour spread within groups, and who wrote to whom.

import { type Block, type HeatMap, type Series, sentences, type Table } from '../../../document/blocks.js';
import { briefly, decimal, fixed, NO_FIGURE, outOf, percent } from '../../../document/figures.js';
import { joinList, writeShare } from '../../../document/finding-text.js';
import { type PlacedClaim, WEIGHT } from '../../../document/findings.js';
import { type Group, groupBy } from '../../../stats/collections.js';
import { isPresent, mean, quantile, sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { rememberPerObject } from '../../../text/remembering.js';
import { isAnyPrimary } from '../../compute/measures/measure.js';
import { labelCell } from '../../compute/selection/grouping.js';
import { isMeasured, type Selection } from '../../compute/selection/selection.js';
import { countFirsts, findMail, findSpreads, type Mail, type Spread } from '../../compute/spread.js';
import { nameMeasure, openWith } from '../page/wording.js';
import { type Contribution, type Evidence, section } from '../section.js';

export type SpreadJson = Omit<Spread, 'sample'> & { measure: string };

const MOST_NAMED = 3;
/** A larger group's mail does not fit a matrix on a terminal, so its busiest pairs are listed instead. */
const MOST_COLUMNS = 8;
const MOST_PAIRS = 10;

const listSpreads = rememberPerObject(findSpreads);
const nameTable = ({ sample: { measure, design } }: Spread): string =>
  [
    `${measure.option === undefined ? (measure.event ?? measure.label) : nameMeasure(measure)}: how it spread`,
    ...design.scope,
  ].join(' · ');
const listShown = ({ firsts }: Spread): Spread['firsts'] => firsts.filter(({ cycle }) => cycle !== null);
const findShareReached = ({ byCycle }: Spread): number | null => byCycle.findLast(({ n }) => n > 0)?.reached ?? null;
const findMedianCycle = (firsts: Spread['firsts']): number | null =>
  quantile(firsts.map(({ cycle }) => cycle).filter(isPresent), 0.5);

function describeFirsts(firsts: Spread['firsts']): string {
  const alone = countFirsts(firsts);
  const others = sum(alone.slice(MOST_NAMED).map(([, groups]) => groups));
  const together = firsts.filter(({ members }) => members.length > 1).length;
  const parts = [
    ...alone.slice(0, MOST_NAMED).map(([name, groups]) => `${name} in ${groups}`),
    others > 0 && `another in ${others}`,
    together > 0 && `several at once in ${together}`,
  ];
  return parts.filter(Boolean).join(', ');
}

function tabulateSpread(cells: Group<Spread>): Table {
  return {
    kind: 'table',
    title: nameTable(cells[0]),
    columns: ['among', 'groups', 'first cycle', 'members reached', 'who was first'],
    rows: cells.map((cell) => {
      const [shown, median] = [listShown(cell), findMedianCycle(cell.firsts)];
      return [
        labelCell(cell, cells),
        outOf(shown.length, cell.firsts.length),
        median === null ? { text: 'never', value: null } : briefly(median, 1),
        percent(findShareReached(cell)),
        describeFirsts(shown),
      ];
    }),
    note: 'The columns give the groups in which it appeared, the median cycle in which it first did, and the share of members that ever showed it.',
  };
}

function chartSpread(cells: Group<Spread>): Series {
  const hasSeries = cells.some(({ byCycle }) => byCycle.some(({ showing }) => showing !== null));
  const measure = `share of members that ${hasSeries ? 'show it in that cycle' : 'have shown it'}`;
  return {
    kind: 'series',
    title: `${nameTable(cells[0])} · by cycle`,
    ...{ labelAxis: 'among', stepAxis: 'cycle', range: [0, 1] },
    measure,
    note: `The ${measure}. n counts groups.`,
    lines: cells.map((cell) => ({
      label: labelCell(cell, cells),
      points: cell.byCycle.map(({ cycle, showing, reached, n }) => ({
        ...{ step: cycle, n },
        mean: hasSeries ? showing : reached,
      })),
    })),
  };
}

function drawMail(mail: Mail, all: readonly Mail[]): Block[] {
  const { groups, senders, members, sent } = mail;
  const title = `Who wrote to whom${all.length > 1 ? ` · ${labelCell(mail, all)}` : ''}`;
  const [total, toAll] = [sum(sent.map(({ messages }) => messages)), sum(sent.map((each) => each.toAll))];
  const note = sentences(
    `Means over ${plural(groups, 'group')}.`,
    total === 0
      ? 'No mail was sent.'
      : toAll > 0 && `${writeShare(toAll / total)} of these were addressed to all, and count once for each recipient.`,
    senders.length < members.length && 'Mail from members that are not measured is left out: --include unmeasured.',
  );
  const most = sent.reduce((largest, { messages }) => Math.max(largest, messages), 1);
  const counts = new Map(sent.map(({ from, to, messages }) => [`${from}\0${to}`, messages]));
  const matrix: HeatMap = {
    ...{ kind: 'matrix', title, note, rowAxis: 'from', columnAxis: 'to', measure: 'messages in a group' },
    ...{ rows: senders, columns: members, isDetail: members.length > MOST_COLUMNS },
    cells: senders.map((from) =>
      members.map((to) => {
        const messages = counts.get(`${from}\0${to}`) ?? 0;
        if (from === to) return { ...NO_FIGURE, heat: null };
        return { text: fixed(messages / groups, 1), value: messages / groups, heat: messages / most };
      }),
    ),
  };
  const busiest: Table = {
    ...{ kind: 'table', title: `${title} · busiest pairs`, note, labelColumns: 2 },
    columns: ['from', 'to', 'messages in a group'],
    rows: sent
      .toSorted((a, b) => b.messages - a.messages)
      .slice(0, MOST_PAIRS)
      .map(({ from, to, messages }) => [from, to, decimal(messages / groups, 1)]),
  };
  return matrix.isDetail ? [busiest, matrix] : [matrix];
}

/** Each measure's cells. What no member ever showed, or every member always did, has not spread. */
function listMeasures(selection: Selection): Group<Spread>[] {
  const measures = [...groupBy(listSpreads(selection), ({ sample }) => sample).values()];
  return measures.filter(
    (cells) => cells.some((cell) => listShown(cell).length > 0) && !cells.every(({ isUniversal }) => isUniversal),
  );
}

/** Such as "78% of members under plain and 100% under sea". Too many cells are given as a range. */
function describeSharesReached(cells: Group<Spread>, members: string): string {
  const shares = cells.map((cell) => findShareReached(cell) ?? 0);
  const [least, most] = [Math.min(...shares), Math.max(...shares)].map(writeShare);
  if (least === most) return `${most} of ${members}`;
  if (cells.length > MOST_NAMED) return `${least} to ${most} of ${members}, depending on the model and condition`;
  return joinList(
    cells.map(
      (cell, at) => `${writeShare(shares[at] ?? 0)}${at ? '' : ` of ${members}`} for "${labelCell(cell, cells)}"`,
    ),
  );
}

/** For the first page: the primary test's measure, or else the study's own that reached the most members. */
export function describeSpread(selection: Selection): PlacedClaim[] {
  const rank = (cells: Group<Spread>): number =>
    isAnyPrimary(selection, cells[0].sample.measure)
      ? 2
      : (mean(cells.map((cell) => findShareReached(cell) ?? 0)) ?? 0);
  const [cells] = listMeasures(selection)
    .filter(([{ sample }]) => sample.measure.family === 'own' && sample.cycles > 1)
    .sort((a, b) => rank(b) - rank(a));
  if (!cells) return [];
  const [shown, groups] = [cells.flatMap(listShown), sum(cells.map(({ firsts }) => firsts.length))];
  const members = selection.everyone.every(isMeasured) ? 'members' : 'measured members';
  const noun = cells[0].sample.design.subjects.find(({ group }) => group)?.run.noun ?? 'group';
  const text = sentences(
    `${openWith(cells[0].sample.measure)} appeared in ${shown.length} of ${plural(groups, noun)}, typically from cycle ${Math.ceil(findMedianCycle(shown) ?? 1)}, and reached ${describeSharesReached(cells, members)}.`,
    `First to show it: ${describeFirsts(shown).replace(/(?<= in )\d+/, (first) => plural(Number(first), noun))}.`,
  );
  return [
    { text, kind: 'descriptive', weight: WEIGHT.aside, section: 'groups', table: nameTable(cells[0]), behind: [] },
  ];
}

export function groupsSection({ selection }: Evidence): Contribution<{ spread: SpreadJson[]; mail: Mail[] }> {
  const mail = findMail(selection);
  const spreads = listMeasures(selection).flatMap((cells) => {
    const [{ sample, byCycle }] = cells;
    const blocks = [tabulateSpread(cells), ...(byCycle.length > 1 ? [chartSpread(cells)] : [])];
    return blocks.map((block) => ({ ...block, isDetail: sample.measure.family === 'builtIn' }));
  });
  const spread = listSpreads(selection).map(({ sample, ...rest }) => ({ measure: sample.measure.key, ...rest }));
  return section('groups', 'Groups', {
    blocks: [...spreads, ...mail.flatMap((each) => drawMail(each, mail))],
    json: { spread, mail },
  });
}
