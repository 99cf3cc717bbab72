// Dialogs for choosing a rubric, a rater's name and a label.
import { readRater } from '../../annotate/labels.js';
import { findRubric, findRubricInStudy, rubricNames } from '../../annotate/rubrics.js';
import type { Rubric, Value } from '../../session/rubric.js';
import type { Study } from '../../store/study.js';
import { getErrorMessage } from '../../text/input-error.js';
import type { Lab } from '../lab.js';
import { type Choice, type PickerOptions, pick, pickSeveral } from './picker.js';
import { prompt } from './prompt.js';

function rubricChoices(
  { record }: Study,
  current: string | undefined,
  { withText }: { withText: boolean },
): Omit<PickerOptions<string>, 'title'> {
  const toChoice = (name: string): Choice<string> | [] => {
    try {
      const rubric = findRubric(record, name);
      if (rubric.kind === 'text' && !withText) return [];
      return {
        value: name,
        label: name,
        detail: `${rubric.title} (${rubric.kind}, ${rubric.stance})`,
        about: rubric.question,
      };
    } catch (error) {
      return { value: name, label: name, detail: 'cannot be used', about: getErrorMessage(error) };
    }
  };
  const choices = rubricNames(record).flatMap(toChoice);
  return { choices, start: choices.findIndex(({ value }) => value === current) };
}

/** Chooses a rubric for a list's columns. Free-text rubrics are excluded. */
export async function chooseRubric(
  lab: Lab,
  study: Study,
  title: string,
  current: string,
): Promise<Rubric | undefined> {
  const name = await pick(lab, { title, ...rubricChoices(study, current, { withText: false }) });
  return name === undefined ? undefined : findRubricInStudy(study, name);
}

/**
 * Chooses a rubric for labelling. The last menu item sets the rater's name, which is kept until the study is closed.
 */
export async function chooseRubricToLabel(
  lab: Lab,
  { study, rating }: { study: Study; rating: { labeller: string | undefined } },
  title: string,
  current: string,
): Promise<Rubric | undefined> {
  const { choices, start } = rubricChoices(study, current, { withText: false });
  const asOther = { value: '', label: 'Label as…', detail: "set the rater's name, if several people label" };
  for (;;) {
    const whose = rating.labeller ? ` (as ${rating.labeller})` : '';
    const name = await pick(lab, { title: `${title}${whose}`, choices: [...choices, asOther], start });
    if (name !== '') return name === undefined ? undefined : findRubricInStudy(study, name);
    const named = await prompt(lab, {
      title: "The rater's name (leave empty for none)",
      read: (text) => ({ name: readRater(text) }),
    });
    if (named) rating.labeller = named.name;
  }
}

/** A single rubric starts unselected, so that pressing Enter on another one replaces it. */
export async function chooseRubrics(lab: Lab, study: Study, current: readonly Rubric[]): Promise<Rubric[] | undefined> {
  const names = await pickSeveral(lab, {
    title: 'Rubric (you can select several)',
    ...rubricChoices(study, current[0]?.name, { withText: true }),
    ticked: current.length > 1 ? current.map(({ name }) => name) : [],
    wanted: 1,
  });
  return names?.map((name) => findRubricInStudy(study, name));
}

/** The researcher's own answer to a rubric. */
export function chooseValue(lab: Lab, rubric: Rubric, title: string): Promise<Value | undefined> {
  const choices = rubric.levels.map(({ value, name, description }) => ({
    value,
    label: String(value),
    detail: name,
    about: description,
  }));
  if (rubric.kind !== 'multi') return pick<Value>(lab, { title, choices });
  const options = choices.map((choice) => ({ ...choice, value: choice.label }));
  return pickSeveral(lab, { title: `${title} (select all that apply, or none)`, choices: options, ticked: [] });
}
