// Forms: a list of editable fields under one action.

import { readField } from '../../study/planning/study-file.js';
import { formatCost } from '../../text/format.js';
import type { Lab } from '../lab.js';
import { pick } from './picker.js';
import { prompt } from './prompt.js';

export interface Field {
  label: string;
  value: string;
  /** Asks for a new value, and stores it so that the form shows it next time. */
  edit(): unknown;
}

type FieldMaker<Target> = <Key extends keyof Target>(
  key: Key,
  label: string,
  value: string,
  ask: () => Promise<Target[Key] | undefined>,
) => Field;

/** Fields whose values are those of `target`. `ask` resolves with the new value, or with undefined to keep the old. */
export function fieldsOn<Target>(target: Target): FieldMaker<Target> {
  return (key, label, value, ask) => ({
    label,
    value,
    edit: async () => {
      const answer = await ask();
      if (answer !== undefined) target[key] = answer;
    },
  });
}

export function budgetField(lab: Lab, target: { budget: number | null }): Field {
  return fieldsOn(target)('budget', 'Budget', target.budget === null ? 'none' : formatCost(target.budget), () =>
    prompt(lab, {
      title: 'Budget in USD (leave empty for no limit)',
      read: (text) => (text.trim() ? readField('budget', text) : null),
    }),
  );
}

export interface FormContents {
  /** The first line, which carries out the form. */
  action: { label: string; detail: string; about?: string };
  fields: Field[];
}

/** A list of settings under one action. It is shown again after each change; false when it is cancelled. */
async function fillForm(lab: Lab, title: string, read: () => FormContents | Promise<FormContents>): Promise<boolean> {
  for (let start = 0; ; ) {
    const { action, fields } = await read();
    const lines = [action, ...fields.map(({ label, value }) => ({ label, detail: value }))];
    const chosen = await pick(lab, {
      title,
      start,
      choices: lines.map((line, value) => ({ ...line, value, about: action.about })),
    });
    if (!chosen) return chosen === 0;
    start = chosen;
    try {
      await fields[chosen - 1]?.edit();
    } catch (error) {
      lab.complain(error);
    }
  }
}

/** Shows the form until `carryOut` succeeds. If that throws, the form comes back as it was, with the cause. */
export async function submitForm(
  lab: Lab,
  title: string,
  read: () => FormContents | Promise<FormContents>,
  carryOut: () => Promise<unknown>,
): Promise<void> {
  while (await fillForm(lab, title, read)) {
    try {
      await carryOut();
      return;
    } catch (error) {
      lab.complain(error);
    }
  }
}
