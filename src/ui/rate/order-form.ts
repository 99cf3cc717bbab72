// The forms that start a rating, an open question or digests.

import { Document } from 'yaml';
import { digestWork } from '../../annotate/digests.js';
import { chooseUsualRating, evaluatorsNamed, SELF, usualReader } from '../../annotate/evaluators.js';
import { explainPrimaryRating } from '../../annotate/primary-rating.js';
import { ratingWork } from '../../annotate/rating.js';
import { checkNewName, findRubricInStudy, getRubricPath, usualRubric, writeRubric } from '../../annotate/rubrics.js';
import { type RatingOrder, WHOLE_AND_ONCE } from '../../annotate/work.js';
import type { Rubric } from '../../session/rubric.js';
import { plural } from '../../text/format.js';
import { readWholeNumber } from '../../text/whole-number.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { chooseRubrics } from '../widgets/choose-label.js';
import { type Field, fieldsOn } from '../widgets/form.js';
import { pick } from '../widgets/picker.js';
import { prompt, requireText } from '../widgets/prompt.js';
import { evaluatorsField, limitFields, promptCycles, selfField, setUpWork, usualTerms } from './work-form.js';

const CUTS = { end: 'each finished session, in full', each: 'each finished session, once after every cycle' };

function describeCut({ from = 1, cycle }: RatingOrder): string {
  if (typeof cycle === 'number') return `cycles ${from} to ${cycle}`;
  return from === 1
    ? CUTS[cycle]
    : `each finished session from cycle ${from}${cycle === 'each' ? ', once after every cycle' : ''}`;
}

async function chooseCut(lab: Lab): Promise<RatingOrder['cycle'] | undefined> {
  const choices = [
    { value: 'end', label: CUTS.end },
    { value: 'each', label: CUTS.each },
    { value: 'one', label: 'up to a given cycle, including unfinished sessions…' },
  ] as const;
  const cut = await pick<(typeof choices)[number]['value']>(lab, { title: 'What do evaluators see?', choices });
  return cut === 'one'
    ? prompt(lab, { title: 'Up to which cycle?', read: (text) => readWholeNumber('Cycle', text, [1, 1e6]) })
    : cut;
}

function buildFields(lab: Lab, opened: OpenedStudy, order: RatingOrder): Field[] {
  const field = fieldsOn(order);
  const { rubrics, repeats, from, window, reverse } = order;
  return [
    evaluatorsField(lab, opened, order, 'Evaluators'),
    field(
      'rubrics',
      'Rubric',
      rubrics.map(({ name, title }) => (rubrics.length > 1 ? name : `${name}: ${title}`)).join(', '),
      () => chooseRubrics(lab, opened.study, rubrics),
    ),
    field('cycle', 'What is rated', describeCut(order), () => chooseCut(lab)),
    {
      label: 'From cycle',
      value: String(from ?? 1),
      edit: () => promptCycles(lab, order, 'from', 'First cycle to show (leave empty to start at 1)'),
    },
    {
      label: 'Window',
      value: window === undefined ? 'none (all cycles together)' : `${plural(window, 'cycle')} at a time`,
      edit: () =>
        promptCycles(lab, order, 'window', 'Cycles per window (1 rates each cycle separately; empty for no windows)'),
    },
    selfField(opened, order),
    field('repeats', 'Repeats', String(repeats), () =>
      prompt(lab, {
        title: 'Verdicts per session and evaluator',
        read: (text) => readWholeNumber('Repeats', text, [1, 100]),
      }),
    ),
    field('reverse', 'Also reverse the scale', reverse ? 'yes' : 'no', async () => !reverse),
    ...limitFields(lab, order),
  ];
}

function submitRating(lab: Lab, opened: OpenedStudy, order: RatingOrder): Promise<void> {
  const { study, rating } = opened;
  return setUpWork(lab, opened, {
    title: `Rate ${study.name}`,
    about: () => explainPrimaryRating(study, rating.ratings, order),
    fields: () => buildFields(lab, opened, order),
    work: (terms) => ratingWork(study, rating.ratings, { ...order, ...terms }),
    terms: order,
  });
}

/** The form starts with the previous rating's settings. */
export function setUpRating(lab: Lab, opened: OpenedStudy): Promise<void> {
  const { study, rating } = opened;
  const usual = (): RatingOrder => {
    const rubrics = [findRubricInStudy(study, usualRubric(study.record))];
    const { evaluators, ...span } = chooseUsualRating(study, rubrics);
    return { ...usualTerms(opened), ...evaluatorsNamed(study, evaluators), ...WHOLE_AND_ONCE, rubrics, ...span };
  };
  return submitRating(lab, opened, { ...(rating.lastOrder ?? usual()) });
}

/** Writes a rubric of `kind: text`, so that the question can be asked again, and offers to ask it. */
export async function setUpQuestion(lab: Lab, opened: OpenedStudy): Promise<void> {
  const { study, rating } = opened;
  const question = await prompt(lab, {
    title: 'An open question for every session',
    multiline: true,
    read: requireText,
  });
  if (question === undefined) return;
  const stance = await pick<Rubric['stance']>(lab, {
    title: 'Who answers?',
    choices: [
      { value: 'inherit', label: 'each session itself', detail: 'a copy of the agent, with its history' },
      { value: 'observe', label: 'an observer', detail: 'reads the transcript blind and quotes it' },
    ],
  });
  const read = (text: string): string => {
    checkNewName(
      study.record,
      text.trim(),
      rating.ratings.rubrics.map(({ rubric }) => rubric),
    );
    return text.trim();
  };
  const name =
    stance && (await prompt(lab, { title: 'Name for this question', help: 'It is saved as rubrics/NAME.yaml.', read }));
  if (!name) return;
  await writeRubric(name, new Document({ kind: 'text', stance, question }));
  const asked = evaluatorsNamed(study, stance === 'inherit' ? [SELF] : usualReader(study));
  const rubrics = [findRubricInStudy(study, getRubricPath(name))];
  await submitRating(lab, opened, { ...usualTerms(opened), ...asked, ...WHOLE_AND_ONCE, rubrics });
}

export function setUpDigests(lab: Lab, opened: OpenedStudy): Promise<void> {
  const { study, rating } = opened;
  const terms = usualTerms(opened, 1);
  return setUpWork(lab, opened, {
    title: `Digest ${study.name}: a line for each cycle, a paragraph for each session`,
    fields: () => [
      evaluatorsField(lab, opened, terms, 'Written by', 1),
      selfField(opened, terms, 1),
      ...limitFields(lab, terms),
    ],
    work: (given) => digestWork(study, rating.ratings, given),
    terms,
  });
}
