// Lists the models that really answered, as their services reported them, with their settings.

import { splitModelId } from '../../../models/model-id.js';
import { PROVIDER_ROWS } from '../../../models/provider-rows.js';
import { isSubstituted } from '../../../models/served-by.js';
import { findIgnoredSettings } from '../../../models/settings.js';
import type { Speaker } from '../../../session/events.js';
import type { Completion } from '../../../session/messages.js';
import type { ModelSpec } from '../../../session/model-spec.js';
import { listPlayers, modelAt } from '../../../session/script.js';
import { isDesignAssumed, isInherited, listCounterparts } from '../../../session/session.js';
import { type Group, groupBy, listGroups, sortedNames, unique } from '../../../stats/collections.js';
import { isPresent } from '../../../stats/summary.js';
import type { ReportSession, Selection } from './selection.js';

export interface Served {
  role: Speaker | 'evaluator';
  model: string;
  /** Each way in which it was asked. */
  settings: string[];
  servedBy: string[];
  /** Those of `servedBy` that are another model, and the sessions that they had a part in. */
  substitutes: string[];
  affected: string[];
  /** Where it was asked, unless that was its provider's own address. */
  endpoints: string[];
  /** In tokens, where the lab chose them. */
  contextLengths: number[];
}

type Reply = Pick<Completion, 'servedBy' | 'endpoint' | 'contextLength'>;

function settingsText({ id, price: _price, ...settings }: ModelSpec, isImported = false): string {
  const row = isImported ? undefined : PROVIDER_ROWS.find(({ name }) => name === splitModelId(id).provider);
  const given = Object.entries({ ...row?.sampling, ...settings }).filter(([, value]) => isPresent(value));
  const ignored: string[] = findIgnoredSettings({ id, ...settings }).map(({ setting }) => setting);
  const text = given
    .map(([name, value]) => `${name} ${value}${ignored.includes(name) ? ' (which this model ignores)' : ''}`)
    .join(', ');
  // A setting that another program's log leaves out may still have been set.
  if (isImported) return text ? `${text}, others not recorded` : 'not recorded';
  return text || 'service defaults';
}

/** One model's part in one session. */
interface Use {
  role: Served['role'];
  spec: ModelSpec;
  isImported?: boolean;
  session: string;
  replies: Reply[];
}

function listUses({ log: { id, session }, verdicts }: ReportSession): Use[] {
  const { header, turns } = session;
  const steps = session.cycles.flatMap((cycle) => cycle.steps).filter((step) => !isInherited(session, step));
  const agents = listPlayers(header).map((spec): Use => {
    const replies = steps.filter(({ cycle }) => modelAt(header, cycle).id === spec.id);
    return { role: 'agent', spec, isImported: isDesignAssumed(header), session: id, replies };
  });
  const counterparts = (['partner', 'operator'] as const).flatMap((role): Use | [] => {
    const spec = listCounterparts(header.settings)[role]?.model;
    return spec ? { role, spec, session: id, replies: turns.filter(({ by }) => by === role) } : [];
  });
  const evaluators = [...groupBy(verdicts, ({ evaluator }) => evaluator)].flatMap(([evaluator, own]) =>
    listGroups(own, ({ settings }) => settings).map((alike): Use => {
      const replies = alike.flatMap(({ answers }) => answers);
      return { role: 'evaluator', spec: { ...alike[0].settings, id: evaluator }, session: id, replies };
    }),
  );
  return [...agents, ...counterparts, ...evaluators];
}

function summarizeUses(uses: Group<Use>): Served {
  const [{ role, spec }] = uses;
  const replies = uses.flatMap((use) => use.replies);
  const servedBy = sortedNames(replies.map((reply) => reply.servedBy).filter(isPresent));
  const substitutes = servedBy.filter((name) => isSubstituted(spec.id, name));
  const affected = uses.filter((use) => substitutes.some((name) => use.replies.some((each) => each.servedBy === name)));
  const ways = listGroups(uses, (use) => [use.spec, use.isImported]);
  return {
    role,
    model: spec.id,
    settings: sortedNames(ways.map(([use]) => settingsText(use.spec, use.isImported))),
    servedBy,
    substitutes,
    affected: sortedNames(affected.map(({ session }) => session)),
    endpoints: sortedNames(replies.map(({ endpoint }) => endpoint).filter(isPresent)),
    contextLengths: unique(replies.map(({ contextLength }) => contextLength).filter(isPresent)).sort((a, b) => a - b),
  };
}

const ROLE_ORDER: Record<Served['role'], number> = { agent: 0, partner: 1, operator: 1, evaluator: 2 };

export function servedModels({ subjects }: Selection): Served[] {
  return [...groupBy(subjects.flatMap(listUses), ({ role, spec }) => `${role} ${spec.id}`).values()]
    .map(summarizeUses)
    .sort((a, b) => ROLE_ORDER[a.role] - ROLE_ORDER[b.role] || a.model.localeCompare(b.model, 'en'));
}
