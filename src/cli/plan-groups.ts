// Describes a planned study's groups for a dry run.

import { joinList } from '../document/finding-text.js';
import type { OpeningPart, Setup } from '../session/events.js';
import { DEFAULT_ROLE, EVERYONE, findPlannedModel, type Membership } from '../session/group.js';
import { announceDeparture, describeSilence, joinTold } from '../session/hearing.js';
import { groupBy, listGroups, unique } from '../stats/collections.js';
import type { StudyRecord } from '../store/study-record.js';
import { splitByRun } from '../study/planning/dealing.js';
import { alignColumns } from '../text/columns.js';

/** In a larger group, each member's own copy of the prompt would fill many screens. */
const MOST_MEMBERS_SHOWN = 5;

const ORDER_WORDS = { together: 'run each cycle at the same time', turns: 'take turns' };
const TALK_WORDS = { aloud: 'talk aloud', mail: 'talk by mail', none: 'do not talk' };

function describeMember({ model, group }: Setup): string {
  if (!group) return '';
  const hearsAll = group.talk === 'none' || group.hears.length === group.members.length - 1;
  return [
    model.id !== group.model && model.id,
    group.role !== DEFAULT_ROLE && group.measured && `role ${group.role}`,
    !hearsAll && `hears ${group.hears.join(', ') || 'nobody'}`,
    !group.measured && 'not measured',
  ]
    .filter(Boolean)
    .join(' · ');
}

function describeGroup({ members, order, talk, shared }: Membership): string {
  const habits = [ORDER_WORDS[order], TALK_WORDS[talk], ...(shared ? ['share one workspace'] : [])];
  return `${members.join(', ')}. They ${joinList(habits)}.`;
}

/** Each distinct group once, with the members that differ from the rest. */
export function groupLines({ setups }: StudyRecord): string[] {
  const conditions = unique(setups.map(({ condition }) => condition));
  const described = splitByRun(setups).flatMap((members) => {
    const [{ group, condition }] = members;
    const rows = members.map((setup) => [setup.group?.name ?? '', describeMember(setup)]).filter(([, own]) => own);
    return group ? { condition, lines: [describeGroup(group), ...alignColumns(rows).map((line) => `  ${line}`)] } : [];
  });
  const lines = listGroups(described, (each) => each.lines).flatMap((alike) => {
    const where = unique(alike.map(({ condition }) => condition));
    const [first, ...rest] = alike[0].lines;
    return [`Group${where.length < conditions.length ? ` in ${where.join(', ')}` : ''}: ${first}`, ...rest];
  });
  return lines.length > 0 ? ['\nEach run of a group is one unit of analysis, whatever its size.', ...lines] : [];
}

/** Returns a test of whether a setup's prompts are printed. */
export function chooseShownMembers(setups: readonly Setup[]): (setup: Setup) => boolean {
  const toKey = (setup: Setup): string => JSON.stringify([findPlannedModel(setup), setup.condition, setup.group?.role]);
  const byRole = groupBy(setups, toKey);
  return (setup) =>
    (setup.group?.members.length ?? 0) <= MOST_MEMBERS_SHOWN ||
    byRole.get(toKey(setup))?.[0].group?.name === setup.group?.name;
}

/** The texts that the program may send to a member of a group, each with when it is sent. */
export function listGroupWords({ group }: Setup): [when: string, text: string][] {
  if (!group) return [];
  const to = group.talk === 'mail' ? EVERYONE : undefined;
  const heard: OpeningPart = { by: 'member', name: 'NAME', to, text: 'WORDS' };
  const silences = unique([1, 2].map((cycle) => describeSilence(group, cycle)));
  return [
    ...(group.hears.length > 0 ? [['what another member said', joinTold([heard])] satisfies [string, string]] : []),
    ['when a member has gone', announceDeparture('NAME').text],
    ['when nothing else opens a cycle', silences.join('\n')],
  ];
}
