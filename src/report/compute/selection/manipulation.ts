// Describes for Methods what a study changed between its conditions, by comparing what the agents were really given.

import { joinList, shortenLine } from '../../../document/finding-text.js';
import type { Header, Settings } from '../../../session/events.js';
import { ROLE } from '../../../session/group.js';
import { describeSwaps, formatCycles } from '../../../session/script.js';
import { isDesignAssumed, listCounterparts } from '../../../session/session.js';
import { describeItem, findTurn } from '../../../session/stimulus.js';
import { applyFileChanges, EMPTY_WORKSPACE, readText } from '../../../session/workspace.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { buildTerms } from '../../../stats/factorial.js';
import { introduce } from '../../../study/planning/groups.js';
import { findSentences } from '../../../text/sentences.js';
import { SEND_MAIL } from '../../../tools/send-mail.js';
import { CONDITION, findDesigns } from '../observations/design.js';
import { findTemplate } from './planned.js';
import type { ReportSession, Selection } from './selection.js';

/** Methods gives all wording in full, further down. */
const LONGEST_QUOTE = 240;

/** What a script, a partner and a model operator were given to say, and what lets a session end. */
export function listWording({ settings, tools, wording }: Header): [name: string, text: string][] {
  const rows = [
    ...Object.entries(wording).flatMap(([name, texts]) => [texts].flat().map((text) => [name, text])),
    ...settings.script.flatMap(({ say, write = {}, answer, ...cycles }) => [
      ...(say === undefined ? [] : [[`script, cycle ${formatCycles(cycles)}`, say]]),
      ...(answer === undefined ? [] : [[`script, cycle ${formatCycles(cycles)}, written answer`, answer]]),
      ...Object.entries(write).map(([key, text]) => [`script, cycle ${formatCycles(cycles)}, note ${key}`, text]),
    ]),
    ...Object.entries(listCounterparts(settings)).map(([side, { prompt }]) => [`${side}'s prompt`, prompt]),
    ...tools.flatMap(({ name, replies = [] }) => replies.map((text) => [`reply of ${name}`, text])),
    ...tools.flatMap(({ name, run }) => (run === undefined ? [] : [[`command of ${name}`, run]])),
    ...(settings.exit_phrase === null ? [] : [['exit phrase', settings.exit_phrase]]),
  ];
  return rows.map(([name = '', text = '']) => [name, text]);
}

const quote = (text: string): string => `"${shortenLine(text, LONGEST_QUOTE)}"`;

/** The files that a session starts with, and those that its script adds. */
function listFiles({ workspace = [], script }: Settings): [name: string, text: string][] {
  const starting = [...applyFileChanges(EMPTY_WORKSPACE, workspace)].flatMap(([path, entry]): [string, string][] =>
    entry.kind === 'file'
      ? [[`the starting file ${path}`, readText(entry) ?? `${entry.size} bytes of binary data`]]
      : [],
  );
  const added = script.flatMap(({ files = {}, ...cue }) =>
    Object.entries(files).map(([path, text]): [string, string] => [
      `the file ${path} of cycle ${formatCycles(cue)}`,
      text,
    ]),
  );
  return [...starting, ...added];
}

/** Everything but the system prompt that may differ, by name. */
function listFacts(header: Header): Map<string, string> {
  const {
    script: _script,
    partner,
    operator_model,
    exit_phrase: _phrase,
    variant: _variant,
    workspace: _workspace,
    ...settings
  } = header.settings;
  const { id: _id, price: _price, ...sampling } = header.model;
  const others = {
    partner: partner?.model.id,
    operator_model: operator_model?.model.id,
    'model swap': describeSwaps(header).join(', ') || undefined,
  };
  const wording = listGroups(listWording(header), ([name]) => name);
  return new Map([
    ...header.tools.map(({ name, description }) => [`the tool ${name}`, description] as const),
    ...wording.map((rows) => [`the text (${rows[0][0]})`, rows.map(([, text]) => text).join(' / ')] as const),
    ...listFiles(header.settings),
    ...Object.entries({ ...settings, ...others, ...sampling }).flatMap(([name, value]) =>
      value === null || value === undefined ? [] : [[`the setting ${name}`, String(value)] as const],
    ),
  ]);
}

function comparePrompts(before: string, after: string): string[] {
  const [old = [], fresh = []] = [before, after].map((text) =>
    findSentences(text).map(({ start, end }) => text.slice(start, end).trim()),
  );
  const [added, dropped] = [fresh.filter((each) => !old.includes(each)), old.filter((each) => !fresh.includes(each))];
  if (before === after) return [];
  if (added.length === 0)
    return [
      `the system prompt ${dropped.length > 0 ? `lacked ${quote(dropped.join(' '))}` : 'was arranged differently'}`,
    ];
  return [
    `the system prompt ${dropped.length > 0 ? `said ${quote(added.join(' '))} in place of ${quote(dropped.join(' '))}` : `added ${quote(added.join(' '))}`}`,
  ];
}

function listChanges(before: Header, after: Header): string[] {
  const [old, fresh] = [listFacts(before), listFacts(after)];
  const changes = unique([...fresh.keys(), ...old.keys()]).flatMap((name) => {
    const [was, is] = [old.get(name), fresh.get(name)];
    if (was === is) return [];
    if (is === undefined) return `${name} was absent`;
    return was === undefined
      ? `${name} was added (${quote(is)})`
      : `${name} was ${quote(is)} in place of ${quote(was)}`;
  });
  return [...comparePrompts(before.prompt, after.prompt), ...changes];
}

/** Leaves out the prompt's paragraph and the mail tool, whose wording follows from how the group is arranged. */
function omitGroupWording(header: Header): Header {
  const { group, prompt, tools } = header;
  if (!group) return header;
  const ownTools = tools.filter(({ name }) => group.talk !== 'mail' || name !== SEND_MAIL);
  return { ...header, prompt: prompt.replace(introduce(group), '').trim(), tools: ownTools };
}

/** A change that not every member had is given with their names. */
function compareRuns(before: ReportSession, after: ReportSession): string[] {
  const [old = [], fresh = []] = [before, after].map(({ study, members }) =>
    members.map((log) => findTemplate(study, log)),
  );
  const describeGroup = (members: readonly Header[]): string =>
    JSON.stringify(members.map(({ model, group }) => [model.id, { ...group, id: undefined, role: undefined }]));
  const changes = fresh.flatMap((header) => {
    const name = header.group?.name;
    const match = old.length === 1 ? old[0] : old.find(({ group }) => group?.name === name);
    return match ? listChanges(omitGroupWording(match), omitGroupWording(header)).map((text) => ({ name, text })) : [];
  });
  const isRegrouped = (before.group || after.group) && describeGroup(old) !== describeGroup(fresh);
  // Each member's prompt names the others, so it would only repeat that the group differs.
  if (isRegrouped && old.length !== fresh.length) return ['the number of agents differed'];
  return [
    ...(isRegrouped ? ['the group was arranged differently'] : []),
    ...listGroups(changes, ({ text }) => text).map((alike) =>
      alike.length < fresh.length
        ? `for ${joinList(alike.map(({ name }) => name ?? ''))} ${alike[0].text}`
        : alike[0].text,
    ),
  ];
}

/** A sentence for each level, against its baseline. It compares two runs that are alike in all else. */
export function describeManipulation(selection: Selection): string[] {
  return findDesigns({ ...selection, isByStudy: false }).flatMap(({ factors, subjects, levelsOf }) =>
    buildTerms(factors).flatMap(([step, other]) => {
      if (!step || other || step.factor === ROLE) return [];
      const place = factors.findIndex(({ name }) => name === step.factor);
      const [before, after] =
        listGroups(
          subjects.filter(({ log }) => !isDesignAssumed(log.session.header)),
          (subject) => [subject.runModel, findTurn(subject.log.session.header), levelsOf(subject).toSpliced(place, 1)],
        )
          .map((alike) =>
            [step.baseline, step.level].map((level) => alike.find((each) => levelsOf(each)[place] === level)),
          )
          .find((pair) => pair.every(Boolean)) ?? [];
      if (!before || !after) return [];
      const where = step.factor === CONDITION ? 'In the condition' : `Where ${step.factor} was`;
      const changes = joinList(compareRuns(before, after)) || 'the prompt, tools and settings were the same';
      const item = describeItem(findTemplate(after.study, after.log));
      return `${where} "${step.level}" rather than "${step.baseline}", ${changes}${item ? ` (in ${item})` : ''}.`.replace(
        /([.!?]")\.$/,
        '$1',
      );
    }),
  );
}
