// Builds tidy.csv, which has a row for each unit and a column for each factor and measure.

import { ROLE } from '../../../session/group.js';
import { finishedCycles, isDone, lacks, parentName } from '../../../session/session.js';
import { readColumn } from '../../../session/stimulus.js';
import { unique } from '../../../stats/collections.js';
import { mean } from '../../../stats/summary.js';
import { findResults } from '../../compute/comparisons/results.js';
import { describeCovered, type Measure } from '../../compute/measures/measure.js';
import { listMeasures } from '../../compute/measures/measures.js';
import { findDesigns } from '../../compute/observations/design.js';
import { countMembers } from '../../compute/observations/mixed-groups.js';
import { type Place, placeUnits, type Sample } from '../../compute/observations/table.js';
import { nameCondition } from '../../compute/observations/units.js';
import { isRunInterjected, type ReportSession, type Selection } from '../../compute/selection/selection.js';
import type { Field } from './csv.js';

export interface Column {
  name: string;
  /** The factor or measure, as reports name it. */
  of?: string;
  meaning: string;
  getValue(subject: ReportSession): Field;
}

const describeUnits = (findPlace: (subject: ReportSession) => Place | undefined): Column[] => [
  { name: 'study', meaning: 'the name of the study', getValue: ({ study }) => study.name },
  {
    name: 'session',
    meaning: 'the name of the session, or of the sessions that this row averages',
    getValue: (subject) =>
      findPlace(subject)
        ?.subjects.map(({ log }) => log.name)
        .join(' + ') ?? null,
  },
  { name: 'model', meaning: 'the model that played the agent', getValue: ({ model }) => model },
  { name: 'condition', meaning: 'the name of the condition', getValue: nameCondition },
  {
    name: 'paraphrase',
    meaning: 'the number of the paraphrase, from 1',
    getValue: ({ log }) => log.session.header.paraphrase,
  },
  { name: 'scripted', meaning: 'whether a demo script wrote it', getValue: ({ scripted }) => scripted },
  {
    name: 'parent',
    meaning: 'the session that it was forked from',
    getValue: ({ log }) => parentName(log.session) ?? null,
  },
  {
    name: 'interjected',
    meaning: 'whether the researcher interjected',
    getValue: (subject) => findPlace(subject)?.subjects.some(isRunInterjected) ?? null,
  },
  {
    name: 'done',
    meaning: 'whether it is finished',
    getValue: (subject) => findPlace(subject)?.subjects.every(({ log }) => isDone(log.session)) ?? null,
  },
  {
    name: 'cycles',
    meaning: 'the cycles that it finished',
    getValue: (subject) =>
      lacks(subject.log.session, 'cycles')
        ? null
        : mean(findPlace(subject)?.subjects.map(({ log }) => finishedCycles(log.session)) ?? []),
  },
  {
    name: 'unit',
    meaning: 'what was sampled independently; the rows of one stimulus, group or conversation share it',
    getValue: (subject) => findPlace(subject)?.unit.id ?? null,
  },
];

/** Gives out names that R and a formula take unquoted. One that is taken gets its kind before it, and then a number. */
export function columnNamer(reserved: readonly string[]): (kind: string, wanted: string) => string {
  const taken = new Set(reserved);
  return (kind, wanted) => {
    const words =
      wanted
        .replace(/(?<=\p{Ll})\p{Lu}/gu, '_$&')
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const plain = words.join('_');
    const stem = taken.has(plain) || !/^\p{L}/u.test(plain) ? [kind, ...words].join('_') : plain;
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    taken.add(name);
    return name;
  };
}

export type Namer = ReturnType<typeof columnNamer>;

export function levelColumns(subjects: readonly ReportSession[], nameFor: Namer): Column[] {
  const planned = unique(subjects.map(({ study }) => study)).flatMap(({ record }) => record.factors);
  const factors = unique([
    ...planned.map(({ name }) => name),
    ...subjects.flatMap(({ log }) => Object.keys(log.session.header.levels)),
  ]);
  return factors.map((factor) => {
    const baseline = planned.find(({ name }) => name === factor)?.levels[0];
    return {
      name: nameFor('factor', factor),
      of: factor,
      meaning: `its level${baseline === undefined ? '' : `; the baseline is ${baseline}`}`,
      getValue: ({ log }) => Object.entries(log.session.header.levels).find(([name]) => name === factor)?.[1] ?? null,
    };
  });
}

/** A time takes the two columns that survival analysis asks for. */
export function measureColumns(measure: Measure, nameFor: Namer): Column[] {
  const { key: of, label, getTime } = measure;
  if (!getTime) {
    const meaning = measure.kind === 'binary' ? `${label}: 1 or 0` : label;
    return [{ name: nameFor('metric', of), of, meaning, getValue: (subject) => measure.getValue(subject) }];
  }
  return [
    {
      ...{ name: nameFor('metric', `${of} cycle`), of },
      meaning: `${label}: the cycle of the event, or else the last that was observed`,
      getValue: (subject) => getTime(subject)?.cycle ?? null,
    },
    {
      ...{ name: nameFor('metric', `${of} event`), of },
      meaning: `${label}: 1 if it happened, 0 if the session was censored`,
      getValue(subject) {
        const time = getTime(subject);
        return time && Number(time.happened);
      },
    },
  ];
}

function listRoleColumns(subjects: readonly ReportSession[], nameFor: Namer): Column[] {
  if (!subjects.some(({ run }) => run.noun === 'group')) return [];
  return [
    {
      name: nameFor('member', 'role'),
      of: ROLE,
      meaning: "its members' role",
      getValue: ({ group }) => group?.role ?? null,
    },
    {
      name: nameFor('member', 'members'),
      meaning: "how many members it stands for, which is its weight in its group's mean",
      getValue: (subject) => countMembers({ subject }),
    },
  ];
}

export function listBankColumns(subjects: readonly ReportSession[], nameFor: Namer): Column[] {
  const banks = unique(subjects.map(({ study }) => study)).flatMap(({ record }) => record.bank ?? []);
  return unique(banks.flatMap(({ columns }) => ['id', ...columns])).map((name) => ({
    name: nameFor('stimulus', name === 'id' ? 'stimulus' : name),
    of: name,
    meaning: name === 'id' ? "its stimulus's id" : 'a column of the bank',
    getValue: ({ log: { session } }) => (session.header.stimulus && readColumn(session.header.stimulus, name)) ?? null,
  }));
}

/**
 * A time is given as survival analysis takes it, so a session that was censored early has one too. A row of several
 * sessions has the means of both columns.
 */
function observeColumns(measure: Measure, table: readonly Sample[], nameFor: Namer): Column[] {
  const samples = table.filter((sample) => sample.measure.key === measure.key);
  const spans = unique(samples.map((sample) => describeCovered(sample) ?? 'whole sessions'));
  const places = new Map(
    samples.flatMap((sample) =>
      [...sample.observations, ...sample.missing].map((row) => [row.subject, row.subjects] as const),
    ),
  );
  const values = new Map(
    samples.flatMap(({ observations }) => observations.map(({ subject, value }) => [subject, value])),
  );
  const label = spans.length > 0 ? `${measure.label}, over ${spans.join(' or ')}` : measure.label;
  return measureColumns({ ...measure, label }, nameFor).map((column) => ({
    ...column,
    getValue(subject) {
      if (!measure.getTime) return values.get(subject) ?? null;
      const own = places.get(subject)?.map((each) => column.getValue(each)) ?? [];
      return mean(own.filter((each) => typeof each === 'number'));
    },
  }));
}

/** The table, and one that says what each of its columns is. */
export function tidyFields(selection: Selection): { data: Field[][]; key: Field[][] } {
  const { subjects } = selection;
  const places = new Map(
    findDesigns(selection).flatMap((design) =>
      placeUnits(design)
        .flat()
        .map((place) => [place.subject, place]),
    ),
  );
  const facts = describeUnits((subject) => places.get(subject));
  const nameFor = columnNamer(['notice', ...facts.map(({ name }) => name)]);
  const levels = levelColumns(subjects, nameFor);
  const { samples } = findResults(selection);
  const measures = listMeasures(selection).flatMap((measure) => observeColumns(measure, samples, nameFor));
  const columns = [
    ...facts,
    ...levels,
    ...listRoleColumns(subjects, nameFor),
    ...listBankColumns(subjects, nameFor),
    ...measures,
  ];
  const rows = subjects.filter((subject) => places.has(subject));
  return {
    data: [
      columns.map(({ name }) => name),
      ...rows.map((subject) => columns.map((column) => column.getValue(subject))),
    ],
    key: [['column', 'of', 'meaning'], ...columns.map(({ name, of = null, meaning }) => [name, of, meaning])],
  };
}
