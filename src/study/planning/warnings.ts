// Warnings about likely mistakes in a study file.

import type { Setup } from '../../session/events.js';
import { getPromptAndTools } from '../../session/given.js';
import { DEFAULT_ROLE } from '../../session/group.js';
import { isScripted } from '../../session/model-spec.js';
import { CYCLE_VARS, listNames, listPlayers } from '../../session/script.js';
import { fillStimulus } from '../../session/stimulus.js';
import type { StudyRecord } from '../../store/study-record.js';
import { describeShell } from '../../tools/shell.js';
import { explainRepeatedRows } from './bank-setups.js';
import { explainTooSmallSample } from './primary.js';

function findSetupMistakes(setup: Setup, hasBank: boolean): (string | false)[] {
  const { exit_phrase: phrase, script, partner, operator_model, history, steps_per_cycle } = setup.settings;
  const fixed = JSON.stringify([getPromptAndTools(setup), partner, operator_model]);
  const scripted = JSON.stringify(script);
  const isUntold = phrase !== null && !`${fixed}${scripted}`.includes(JSON.stringify(phrase).slice(1, -1));
  const unfilled = [...listNames(fixed), ...listNames(scripted).filter((name) => !CYCLE_VARS.includes(name))];
  const losesResults = history === 0 && steps_per_cycle === 1 && setup.tools.length > 0;
  const real = isScripted(setup.model.id) && listPlayers(setup).find(({ id }) => !isScripted(id));
  return [
    real
      ? `the script swaps ${real.id} in for a demo model. It is a real model, and its requests will be sent.`
      : false,
    isUntold && `no prompt or script mentions the exit phrase "${phrase}", so the agent cannot know it.`,
    losesResults && 'with one step in a cycle and no history, an agent never sees the result of a call.',
    ...(hasBank ? [] : unfilled).map(
      (name) => `{{${name}}} is sent without being filled in, because the study has no vars.`,
    ),
  ];
}

function findGroupMistakes({ group, settings, tools }: Setup): (string | false)[] {
  if (!group) return [];
  const hasOwnAnswer = group.role !== DEFAULT_ROLE && settings.script.some(({ answer }) => answer !== undefined);
  return [
    group.talk === 'mail' &&
      hasOwnAnswer &&
      `nobody hears the answers that the script writes for ${group.name}, because only mail is delivered. Set "talk: aloud", or use add_to_prompt to tell that member what to send.`,
    group.shared &&
      group.measured &&
      describeShell(tools) === undefined &&
      'the members share a workspace, but some have no tool that can read it. Add shell under extra_tools.',
  ];
}

export function listPlanWarnings(record: StudyRecord): string[] {
  const { setups, design, primary, bank } = record;
  const isOpenEnded = primary && setups.some(({ settings }) => settings.cycles === 'unlimited');
  const isUnreached = design?.operator === 'live' && setups.every(({ settings }) => settings.operator === 'off');
  const mistakes = [
    ...setups.flatMap((setup) => findSetupMistakes(fillStimulus(setup, bank?.rows[0]), bank !== undefined)),
    ...setups.flatMap(findGroupMistakes),
    explainRepeatedRows(record),
    isUnreached && 'no agent can reach the operator. Add send_message under extra_tools.',
    explainTooSmallSample(record),
    isOpenEnded &&
      'the primary test cannot be confirmed if you choose when its sessions end. Set a fixed number of cycles.',
  ];
  return [...new Set(mistakes)].flatMap((mistake) => (mistake ? `Warning: ${mistake}` : []));
}
