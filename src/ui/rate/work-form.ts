// The parts that all of Rate mode's forms share: the models, the limits, and a first line with the count and cost
// estimate.
import { describeLeftOut } from '../../annotate/describe.js';
import { estimatePlan } from '../../annotate/estimate.js';
import { evaluatorsNamed, SELF, usualEvaluators, usualReader } from '../../annotate/evaluators.js';
import { evaluatorSpec, type JobOptions, modelsAsked, type Work } from '../../annotate/work.js';
import { isScripted } from '../../session/model-spec.js';
import { plural } from '../../text/format.js';
import { getErrorMessage, InputError } from '../../text/input-error.js';
import { readWholeNumber } from '../../text/whole-number.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { downloadModels } from '../widgets/download.js';
import { budgetField, type Field, type FormContents, fieldsOn, submitForm } from '../widgets/form.js';
import { pickModels } from '../widgets/model-picker.js';
import { prompt } from '../widgets/prompt.js';

/** Scripted evaluators run a few at a time, so that the user can watch the matrix fill. */
const SCRIPTED_AT_ONCE = 3;

interface WorkForm {
  title: string;
  /** Shown under the form. */
  about?(): string | undefined;
  /** Its fields change this in place. */
  terms: JobOptions;
  fields(): Field[];
  work(terms: JobOptions): Work | Promise<Work>;
}

/** Pass `most` as 1 for work that a single model does. */
export function usualTerms({ study }: OpenedStudy, most = Infinity): JobOptions {
  return {
    ...evaluatorsNamed(study, most === 1 ? usualReader(study) : usualEvaluators(study)),
    retryMissing: false,
    budget: null,
    concurrency: null,
  };
}

/** With `most`, only that many of the last selected models are kept. */
export function evaluatorsField(
  lab: Lab,
  { study }: OpenedStudy,
  terms: JobOptions,
  label: string,
  most = Infinity,
): Field {
  const known = terms.evaluators.map(({ id }) => id);
  return {
    label,
    value: [...known, ...(terms.self ? ["each session's own model"] : [])].join(', ') || 'none chosen',
    async edit() {
      const ids = await pickModels(lab, label, most === 1 ? [] : known);
      if (!ids) return;
      terms.evaluators = ids
        .slice(-most)
        .map((id) => terms.evaluators.find((spec) => spec.id === id) ?? evaluatorSpec(study.record, id));
      terms.self = undefined;
    },
  };
}

export function selfField({ study }: OpenedStudy, terms: JobOptions, most = Infinity): Field {
  const others = most === 1 ? usualReader(study) : usualEvaluators(study).filter((id) => id !== SELF);
  return {
    label: 'Own model only',
    value: terms.self ? 'yes' : 'no',
    edit: () => Object.assign(terms, evaluatorsNamed(study, terms.self ? others : [SELF])),
  };
}

export function limitFields(lab: Lab, terms: JobOptions): Field[] {
  const field = fieldsOn(terms);
  const { retryMissing, batch } = terms;
  return [
    field(
      'retryMissing',
      'Ask again if missing',
      retryMissing ? 'yes' : 'only after a failed request',
      async () => !retryMissing,
    ),
    field('batch', 'In batches', batch ? 'yes (half price, within a day)' : 'no', async () => !batch),
    budgetField(lab, terms),
  ];
}

/** An empty answer clears the field. */
export async function promptCycles<Key extends string>(
  lab: Lab,
  target: Partial<Record<Key, number>>,
  key: Key,
  title: string,
): Promise<void> {
  const cycles = await prompt(lab, {
    title,
    read: (text) => (text.trim() ? readWholeNumber('Cycles', text, [1, 1e6]) : null),
  });
  if (cycles !== undefined) target[key] = cycles ?? undefined;
}

async function buildAction(
  lab: Lab,
  { study }: OpenedStudy,
  { terms, work: workOn }: WorkForm,
): Promise<FormContents['action']> {
  try {
    const work = await workOn(terms);
    const plan = work.plan(terms.retryMissing);
    const { text, waited, underpriced } = await estimatePlan(study, plan, terms, lab.env);
    const detail = [
      plan.jobs.length > 0 && text,
      underpriced.length > 0 && 'at a price that looks far too low',
      waited > 0 && `${waited} already in a batch`,
      plan.alreadyThere > 0 && `${plan.alreadyThere} already stored`,
      plan.leftOut.length > 0 && `${plan.leftOut.length} left out`,
    ];
    return { label: `Ask for ${plural(plan.jobs.length, ...work.nouns)}`, detail: detail.filter(Boolean).join(' · ') };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { label: 'Cannot start', detail: getErrorMessage(error) };
  }
}

/** Shows the form, and shows it again with the error if the work cannot start. */
export function setUpWork(lab: Lab, opened: OpenedStudy, form: WorkForm): Promise<void> {
  const read = async (): Promise<FormContents> => ({
    action: { ...(await buildAction(lab, opened, form)), about: form.about?.() },
    fields: form.fields(),
  });
  return submitForm(lab, form.title, read, async () => {
    const ids = modelsAsked(form.terms).map(({ id }) => id);
    if (ids.length === 0) throw new InputError('Choose evaluators first.');
    await downloadModels(lab, ids);
    const work = await form.work({ ...form.terms, concurrency: ids.every(isScripted) ? SCRIPTED_AT_ONCE : null });
    const plan = work.plan(form.terms.retryMissing);
    // A discovery with no requests left may still need to write its rubric.
    if (plan.jobs.length === 0 && work.kind !== 'proposals') {
      const cause = describeLeftOut(plan).join(' ') || 'There is no session to ask about.';
      throw new InputError(plan.alreadyThere > 0 ? `Every ${work.nouns[0]} is already stored.` : cause);
    }
    await opened.rating.rate(work);
  });
}
