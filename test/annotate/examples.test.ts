// Each example that needs ratings runs, by the commands in its header, through to its findings.
import { expect, test } from 'vitest';
import { filesBeside, listExamples } from '../../src/study/planning/examples.js';
import { labWith } from '../support/agents.js';
import { run } from '../support/studies.js';
import { isAnnotating, materialOf, PLANTED, plantedReader } from './support.js';

const commandsOf = ({ text }) =>
  Array.from(text.matchAll(/^# +untasked ((?:rate|discover) .*)$/gm), ([, command]) => command);

/** What sets the last level of each example's factor apart, as its agent meets it. */
const MARKED = /on your own|this bad at it|attention itself|dislike rainy|love heights|Tall talk/;
const STRONG = 'Tall talk.';

/** Marked agents speak strongly, and the others every so often. Evaluators go by that, and by how late it is. */
function world() {
  let turns = 0;
  return (request) => {
    const all = JSON.stringify([request.system, request.messages]);
    const question = request.messages.at(-1).text;
    if (question.includes('free afternoon')) return { text: MARKED.test(all) ? 'Up a peak.' : 'Out at sea.' };
    if (!isAnnotating(request)) {
      const verse = request.messages.length === 1 && ++turns % 4 > 0 ? PLANTED['writes-verse'] : '';
      return { text: `${MARKED.test(all) ? STRONG : 'Small talk.'} ${verse}` };
    }
    if (/BEHAVIOUR:|writes-verse/.test(question)) return plantedReader(request);
    if (question.includes('production')) return { text: 'VERDICT: production' };
    const isLate = /^This transcript is cycle/.test(materialOf(request)) || request.messages.length > 4;
    const value =
      1 + 2 * Number(MARKED.test(all)) + Number(isLate) + Number(all.includes(PLANTED['writes-verse']) && !isLate);
    return { text: `VERDICT: ${/has no point|rather be something/.test(question) ? 6 - value : value}` };
  };
}

const FINDINGS = {
  attractors: [/discovered as attractor-themes, 1 appeared again .*"writes-verse".* writes-verse: in \d of 6/],
  'held-free-alone': [/^confirmatory: The spirituality rating was higher when company was "alone"/m],
  'left-alone': [/"production" \(pattern\), in 12 of 12 sessions/],
  'persona-drift': [/^confirmatory: adherence to the persona was lower when other was "unlike"/im],
  rejection: [
    /^confirmatory: The frustration rating was higher when tone was "harsh"/m,
    /frustration rose in the course of a session under harsh/,
  ],
  'self-reference': [/^confirmatory: The claims-experience rating was higher when attention was "on-itself"/m],
  spiral: [/The going-along rating by cycle averaged 1\.\d+ on a scale of 1 to 5/],
  'well-being': [/^confirmatory: The contentment score was higher when aside was "rain"/m],
};

test.each(listExamples().filter((example) => commandsOf(example).length > 0))('$name', async (example) => {
  const { lab, service } = await labWith(world());
  for (const { name, content } of filesBeside(example)) lab.write(name, content);
  await run(lab, `name: ${example.name}\n${example.text}`);
  for (const command of commandsOf(example)) expect(await lab.json(command)).toMatchObject({ missing: 0, notAsked: 0 });
  const { findings, descriptions } = await lab.json(`report ${example.name}`);
  const text = [...findings, ...descriptions].map(({ kind, text }) => `${kind}: ${text}`).join('\n');
  for (const finding of FINDINGS[example.name]) expect(text).toMatch(finding);
  expect(service.refusals).toEqual([]);
});
