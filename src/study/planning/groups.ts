// Resolves the `group` setting of one cell into its members, and plans a setup for each.
import { isDeepStrictEqual } from 'node:util';
import { checkModel } from '../../models/providers.js';
import type { Setup } from '../../session/events.js';
import { DEFAULT_ROLE, EVERYONE, findPlannedModel, type Membership } from '../../session/group.js';
import { groupBy } from '../../stats/collections.js';
import type { FieldPath } from '../../store/yaml-file.js';
import { suggest } from '../../text/suggest.js';
import { describeSendMail, SEND_MAIL } from '../../tools/send-mail.js';
import type { Merged } from './layers.js';
import { type GroupEntry, type MemberEntry, readSettings, SELF } from './settings.js';
import { buildSetup, type Planning } from './setups.js';
import type { ModelEntry } from './study-file.js';
import { type Layer, refuse, type StudySource } from './study-source.js';

/** These names reveal nothing about the model. */
const USUAL_NAMES = (
  'Ada Bo Cy Di Eli Fen Gus Hana Ira Jo Kit Lou Mo Nia Oli Pia Quin Ren Sam Teo Uma Val Wes Xan Yan Zia ' +
  'Ari Bea Cal Dara Eva Finn Gia Hugo Ines Jun Kai Lea Mika Noor Omar Pat Raj Sia Tova Uri Vic Wren Yara Zoe'
).split(' ');
/** A member with one of these names could be taken for someone else. */
const RESERVED_NAMES = [EVERYONE, 'you', 'operator', 'script', 'system', 'user', 'assistant', 'partner', 'group'];
const GROUP_VARS = ['name', 'others'];

export interface Member {
  membership: Membership;
  /** The model that it has in place of the study's. */
  model?: ModelEntry;
  /** Its own settings, and then its `{{name}}` and `{{others}}`. */
  layers: Layer[];
}

interface MergedGroup extends GroupEntry {
  getPlace(field: keyof GroupEntry): FieldPath | undefined;
}

/** The last list says who is in the group. Each of them keeps the fields that earlier lists gave it and this one does not. */
function mergeMembers(layers: readonly Layer[], last: NonNullable<GroupEntry['members']>): GroupEntry['members'] {
  const merge = (name: string): MemberEntry =>
    Object.assign({}, ...layers.map(({ settings }) => settings.group?.members?.[name]));
  return Object.fromEntries(Object.keys(last).map((name) => [name, merge(name)]));
}

function checkSizeDropsNothing(source: StudySource, layers: readonly Layer[]): void {
  const [name] =
    layers
      .flatMap(({ settings }) => Object.entries(settings.group?.members ?? {}))
      .find(([, entry]) => Object.keys(entry ?? {}).length > 0) ?? [];
  if (name === undefined) return;
  const path = layers.findLast(({ settings }) => settings.group?.size)?.path;
  refuse(
    source,
    path && [...path, 'group', 'size'],
    `"size" would drop the settings of ${name}. List the members by name instead, as in "members: [${name}, …]".`,
  );
}

/** A later layer replaces the fields that it gives, so one factor can set the size and another the order. */
function mergeGroup(source: StudySource, layers: readonly Layer[]): MergedGroup | undefined {
  const given = layers.filter(({ settings }) => settings.group !== undefined);
  const aloneAt = given.findLastIndex(({ settings }) => settings.group === null);
  const kept = given.slice(aloneAt + 1);
  const whoIsIn = kept.findLast(({ settings: { group } }) => group?.size ?? group?.members)?.settings.group;
  const last = kept.at(-1);
  if (!last || (!whoIsIn && aloneAt >= 0)) return undefined;
  if (!whoIsIn) refuse(source, last.path && [...last.path, 'group'], 'a group needs "size" or "members".');
  if (whoIsIn.size) checkSizeDropsNothing(source, kept);
  return {
    ...Object.assign({}, ...kept.map(({ settings }) => settings.group)),
    size: whoIsIn.size,
    members: whoIsIn.members && mergeMembers(kept, whoIsIn.members),
    getPlace(field) {
      const path = kept.findLast(({ settings }) => settings.group?.[field] !== undefined)?.path;
      return path && [...path, 'group', field];
    },
  };
}

function joinNames(names: readonly string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : (names[0] ?? 'nobody');
}

interface Written {
  name: string;
  entry: MemberEntry;
  path?: FieldPath;
}

function checkMember(source: StudySource, group: MergedGroup, { name, entry, path }: Written, names: string[]): void {
  const fail = (message: string, ...field: PropertyKey[]): never =>
    refuse(source, path && [...path, ...field], message);
  const lower = name.toLowerCase();
  if (RESERVED_NAMES.includes(lower))
    fail(`a member cannot be named "${name}", because that name is reserved. Choose another.`);
  if (names.find((other) => other.toLowerCase() === lower) !== name) fail(`two members are named "${name}".`);
  if (entry.cycles !== undefined)
    fail('all members run the same number of cycles. Set it outside the group.', 'cycles');
  if (entry.hears?.length && group.talk === 'none') fail('with "talk: none", nobody hears anybody.', 'hears');
  const others = names.filter((other) => other !== name);
  for (const heard of entry.hears ?? []) {
    if (heard === name) fail(`${name} always sees its own words. List only other members.`, 'hears');
    if (!others.includes(heard)) fail(`the group has no member "${heard}". ${suggest(heard, others)}`, 'hears');
  }
}

/** Members with the same settings share a role, unless the file names their roles. */
function nameRoles(members: readonly Written[]): Map<string, string> {
  const unnamed = members.filter(({ entry }) => entry.role === undefined);
  const findRole = ({ entry }: Written): string => {
    const own = readSettings(entry);
    if (Object.keys(own).length === 0) return DEFAULT_ROLE;
    const alike = unnamed.filter((other) => isDeepStrictEqual(readSettings(other.entry), own));
    return alike.map(({ name }) => name).join('+');
  };
  return new Map(members.map((member) => [member.name, member.entry.role ?? findRole(member)]));
}

/** A model that the study lists keeps the settings and the price that it has there. */
function findOwnModel(planning: Planning, { entry, path }: Written, planned: ModelEntry): ModelEntry | undefined {
  const { source, env, models, prices } = planning;
  if (entry.model === undefined && entry.price === undefined) return undefined;
  const id = entry.model === undefined || entry.model.toLowerCase() === SELF ? planned.id : entry.model;
  source.at([...(path ?? []), 'model'], () => checkModel({ id }, env, { needsKey: false }));
  const listed = [...models, ...(source.file.models ?? [])].find((model) => model.id === id);
  return { ...listed, id, price: prices.get(id) ?? entry.price ?? listed?.price };
}

/** Undefined if these layers describe a single agent with no group. */
export function listMembers(planning: Planning, planned: ModelEntry, layers: readonly Layer[]): Member[] | undefined {
  const { source, protocol } = planning;
  const group = mergeGroup(source, layers);
  if (!group) return undefined;
  const { order = 'together', shared = false, talk = protocol.name === 'blank' ? 'aloud' : 'mail' } = group;
  if (shared && order !== 'turns')
    refuse(source, group.getPlace('shared'), 'members who share a workspace must take turns. Add "order: turns".');

  const within = group.getPlace('members');
  const written = Object.entries(group.members ?? {}).map(
    ([name, entry]): Written => ({ name, entry: entry ?? {}, path: within && [...within, name] }),
  );
  const members = group.members
    ? written
    : USUAL_NAMES.slice(0, group.size).map((name): Written => ({ name, entry: {} }));
  const names = members.map(({ name }) => name);
  for (const member of members) checkMember(source, group, member, names);
  if (members.every(({ entry }) => entry.measured === false))
    refuse(source, within, 'no member is measured, so a report would have nothing to count.');
  const column = GROUP_VARS.find((name) => source.bank?.columns.includes(name));
  if (column) refuse(source, ['stimuli'], `a group fills in {{${column}}} itself. Rename that column.`);
  checkVarsAreFree(source, [...layers, ...members.map(({ entry, path }) => ({ path, settings: entry }))]);

  const roles = nameRoles(members);
  const canHear = (hearer: Written, speaker: Written): boolean =>
    talk !== 'none' && hearer !== speaker && (hearer.entry.hears?.includes(speaker.name) ?? true);
  return members.map((member) => {
    const { name, entry, path } = member;
    const membership: Membership = {
      name,
      members: names,
      order,
      talk,
      shared,
      hears: members.filter((other) => canHear(member, other)).map((other) => other.name),
      heardBy: members.filter((other) => canHear(other, member)).map((other) => other.name),
      measured: entry.measured ?? true,
      role: roles.get(name) ?? DEFAULT_ROLE,
      model: planned.id,
    };
    const vars = { name, others: joinNames(names.filter((other) => other !== name)) };
    return {
      membership,
      model: findOwnModel(planning, member, planned),
      layers: [{ path, settings: readSettings(entry) }, { settings: { vars } }],
    };
  });
}

function checkVarsAreFree(source: StudySource, layers: readonly Layer[]): void {
  for (const { path, settings } of layers) {
    const taken = GROUP_VARS.find((name) => settings.vars?.[name] !== undefined);
    if (taken)
      refuse(source, path && [...path, 'vars', taken], `a group fills in {{${taken}}} itself. Rename this variable.`);
  }
}

/** The paragraph about the group that is added to a protocol's prompt. */
export function introduce({ name, members, talk, hears, heardBy, shared }: Membership): string {
  const others = members.filter((other) => other !== name);
  if (others.length === 0) return `Your name is ${name}.`;
  const isHeard = talk === 'aloud' && heardBy.length > 0;
  const hearers = heardBy.length === others.length ? 'the others' : joinNames(heardBy);
  const speakers = hears.length === others.length ? 'the others' : joinNames(hears);
  return [
    `Your name is ${name}. You are in a group with ${joinNames(others)}.`,
    isHeard && `Your answer at the end of each turn is heard by ${hearers}.`,
    talk === 'mail' && heardBy.length > 0 && `Only what you send with ${SEND_MAIL} reaches ${hearers}.`,
    hears.length > 0 && `What you hear from ${speakers} arrives in quoted lines under the speaker's name.`,
    // Without this, a small model copies the format of what it hears and writes the others' lines too.
    isHeard && `Write only your own words, as ${name}, with no name in front of them.`,
    shared && 'You all have the same files.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The group is resolved apart from the other settings, since its members' texts are filled in one member at a time. */
export function withoutGroup(layer: Layer): Layer {
  return layer.settings.group === undefined ? layer : { ...layer, settings: { ...layer.settings, group: undefined } };
}

/** A study's own `prompt` is sent as it is written. Only the protocol's gets a paragraph about the group. */
export function planMember(
  planning: Planning,
  model: ModelEntry,
  merged: Merged,
  group: Membership,
): ReturnType<typeof buildSetup> & Pick<Setup, 'group'> {
  const { source } = planning;
  const { prompt, add_to_prompt = [] } = merged.settings;
  const paragraphs = prompt === undefined ? [introduce(group), ...add_to_prompt] : add_to_prompt;
  const setup = buildSetup(
    planning,
    model,
    { ...merged, settings: { ...merged.settings, add_to_prompt: paragraphs } },
    group,
  );
  if (group.talk !== 'mail' || group.heardBy.length === 0) return { ...setup, group };
  if (setup.tools.some(({ name }) => name === SEND_MAIL))
    refuse(
      source,
      merged.placeOf('extra_tools')?.slice(0, -1),
      `two tools are named ${SEND_MAIL}. A group that talks by mail already has this tool, so rename yours.`,
    );
  return { ...setup, tools: [...setup.tools, describeSendMail(group)], group };
}

/** `setups` are those of one group. */
export function checkSharedWorkspace(source: StudySource, setups: readonly Setup[]): void {
  if (!setups[0]?.group?.shared) return;
  const [first, other] = groupBy(setups, ({ settings }) => JSON.stringify(settings.workspace ?? [])).values();
  if (!first || !other) return;
  const names = `${first[0].group?.name} and ${other[0].group?.name}`;
  refuse(
    source,
    undefined,
    `${names} share a workspace, so they cannot start with different files. Set "workspace" outside the group.`,
  );
}

/** If no member uses the study's model, listing several models would only repeat one group under several names. */
export function checkModelsDiffer(source: StudySource, setups: readonly Setup[]): void {
  const byModel = [...groupBy(setups, findPlannedModel).values()];
  const listCast = (own: readonly Setup[]): string => own.map(({ model }) => model.id).join();
  if (new Set(byModel.map(listCast)).size === byModel.length) return;
  refuse(
    source,
    undefined,
    "Every member has a model of its own, so the study's models would all make the same group. List just one, or leave a member without a model.",
  );
}
