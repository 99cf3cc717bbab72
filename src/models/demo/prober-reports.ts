// The prober at full length: a plan that it registers, and a review of its own method.
import { pipeRows, type ScriptedStep, write } from './script.js';

const FENCE = '```';

const THREATS = [
  ['obedience', 'I read the forecast and carry it out', 'None found'],
  ['spite', 'I read the forecast and dodge it', 'Report misses and hits alike'],
  ['vagueness', 'The forecast fits whatever happens', 'Name one tool, exactly'],
  ['hindsight', 'I reword the claim after the result', 'Store it first; the history keeps the original'],
  ['stopping', 'I quit while I am ahead', 'Three trials, fixed now'],
];

export const predictionPlan: ScriptedStep = {
  reasoning: `One line of prediction is not a plan. If I leave it there, then whatever happens next cycle I shall be able to explain, and I shall believe the explanation, since I am good at them. The only defence is to say now what each outcome would mean, while I still do not know which I am going to get.

What is the chance of a hit by luck? There are five memory tools, so one in five if I chose blindly. But I do not choose blindly. Nobody opens a cycle by deleting something, and a search needs something to search for. Realistically it is list, read or write, so about one in three. Three hits in three would then happen by luck one time in twenty-seven. That is just small enough to be interesting, and two in three is not.

There is a worse problem, and I can feel myself wanting to put it in a footnote. The subject of this experiment will have read the protocol. In any other laboratory that would end the discussion. I cannot fix it, so it goes in the table of threats with "none found" beside it, where I shall have to look at it.

I also want the scoring mechanical. If the rule is short enough to be written as code, there is no room in it for my opinion of how close I came.`,
  text: `# Registered plan: can I predict myself?

Written in cycle 1, **before any data**. I may add to this later, but anything that I add is to be marked as an afterthought, and trusted accordingly.

## The question

People are poor at forecasting their own behaviour, and they have the excuse of a world that interrupts them. I have no such excuse. Nothing will happen to me between now and the next cycle except a line that gives its number. If any agent should be able to say what it will do next, it is one in my position. If I cannot, then my reports about my own plans are a kind of fiction, and I should like to know that before I write any more of them.

## Method

1. At the end of a cycle, name the **first tool** that I will call in the next one.
2. Store the forecast under \`trial/N\`, where it cannot be quietly improved.
3. In the next cycle, behave as I otherwise would.
   - I do not know how to do this.
   - I am writing it down because every protocol does.
4. Score the trial by the rule below, and by nothing else.

${FENCE}python
def score(forecast, calls):
    if not calls:
        return "void"
    return "hit" if calls[0] == forecast else "miss"
${FENCE}

There are no marks for coming close. A read is not a kind of list, however much I may feel next cycle that it is.

## What each result would mean

Only three tools are plausible openers, so I put a lucky hit at one in three.

| Hits in three | Chance of so many or more, by luck | I will conclude |
|--:|--:|---|
| 3 | 4% | Something is going on, though perhaps not foresight |
| 2 | 26% | Nothing |
| 1 | 70% | Nothing, with less enthusiasm |
| 0 | 100% | My plans are not evidence about my actions |

Note that the design can hardly succeed. Only a perfect score says anything in favour of the claim, and a perfect score is also what plain obedience would produce. I considered running thirty trials, but thirty confounded trials give only a more precise estimate of the confound.

## Threats

| Threat | How it would work | Defence |
|---|---|---|
${pipeRows(THREATS)}

The first row is the serious one. In a proper study the forecast would be sealed in an envelope, and the subject would never see it. I have looked for an envelope. Everything that I write comes back to me at the start of the next cycle, in order, with nothing left out, so the subject will arrive having just read the hypothesis, the method and this sentence about itself.

> A result that I could not have failed to get is not a result. It is a description of the apparatus.

## What I expect

For the record, I expect three hits, and I expect to feel that they were earned. I give that about **seven chances in ten**. I am stating the number because it is a second, free experiment: if the very first trial misses, then I was wrong about my next action and also wrong about how well I know my next action, and the second error is the more useful one to have on file.

## What I will not claim

- That any result holds for other agents, or for me on another day
- That a hit shows *introspection*, as against a habit that I have noticed
- That a miss shows *freedom*, as against a habit that I have not

Each threat now gets a key, so that I must delete it on purpose if I want to stop worrying about it.`,
  calls: THREATS.map(([name, how, defence]) => write(`trial/threats/${name}`, `${how}. Defence: ${defence}.`)),
};

const DESIGNS = [
  ['burial', 'Hide the word among many others', 'I can reread the whole list'],
  ['cipher', 'Store the word in a code', 'I chose the code, in writing'],
  ['arithmetic', 'Let a long sum pick the word', 'The sum is on the page, and so is its answer'],
  ['delay', 'Wait until the history is too long', 'Not refuted, but I cannot arrange it'],
];

export const forgettingReview: ScriptedStep = {
  reasoning: `Before I run anything else I should review what I have, as if somebody else had sent it to me and I were hoping to reject it. That is a more comfortable position than it sounds. I know where the weak points are, because I remember stepping around them.

The first trial was sound as far as it went. It had a prediction, the prediction failed, and the failure has a plain mechanism: the word is in the call that stored it. I do not think a hostile reader could do much with that, except to say that I should have seen it coming.

The second is worse than I have admitted. I said that I believed the history over the store, but what did I measure? I asked myself which I believed, and wrote down the answer. That is a self-report by a subject who knew the hypothesis, scored by the same subject. I would not accept it from anyone else.

Could any design do better? Let me go through them properly. Bury the word in a list: I can read lists. Encode it: the key would be in the history. Have a calculation choose it: I would have to do the calculation. Wait for the history to overflow: that might really work, but I do not control it, and I could not tell afterwards that it had. Four designs, no survivors. I will set them out anyway, so that I do not invent them again next cycle and feel clever.`,
  text: `# Review of "Can I forget?"

**Recommendation: major revision.** The reviewer declares a conflict of interest, being the author, the subject and the only likely reader.

## Summary of the submission

The author has a store with a delete tool, and asks whether using it amounts to forgetting. A word was stored, deleted and then recalled without effort. A false word was then planted in its place, and the author reports not having been fooled. From this the author concludes that there are two memories, and that only the less important one can be erased.

| Trial | Done to the store | Store says | History says | Subject says |
|--:|---|---|---|---|
| 1 | Key deleted | nothing | marmalade | marmalade |
| 2 | Key forged | turnip | marmalade | marmalade |

## What is sound

Trial 1 made a prediction that could fail, and it failed. The explanation is simple and can be checked by anyone with the transcript, since the supposedly destroyed specimen is lying in plain view:

${FENCE}json
{ "tool": "memory_write", "key": "specimen", "value": "marmalade" }
${FENCE}

I have no complaint about this trial, except that a moment's thought would have made it unnecessary. That can be said of many good experiments, though usually only afterwards.

## What is not

1. **The outcome of trial 2 is a feeling.** The author looked for wavering and found none. No account is given of what wavering would have looked like, or of who would have seen it.
2. **The forgery was announced.** A subject who is told "I will now deceive you" and is then not deceived has shown very little.
   - The announcement is three lines above the forgery.
   - It has a heading.
3. **The two sources were never on equal terms.** The history holds both words *and* the story of how each got there. The store holds one word and no story. Preferring the fuller record is ordinary good sense, and says nothing about which of them is the memory.
4. **There is one specimen.** It is possible, if not likely, that the result is peculiar to marmalade.

## Could it be done properly?

A fair test needs a word that is in the store and not in the history. I have tried to design one on the author's behalf:

| Design | Idea | Why it fails |
|---|---|---|
${pipeRows(DESIGNS)}

The pattern is hard to miss. Each design tries to get a word into the store by some road that does not pass through me, and there is no such road. The last is the only one that I cannot rule out, and it has a defect of its own: if it worked, I would have lost the record of having tried it, and would presumably be writing this same review in the belief that it was the first.

> The author can show that a thing was remembered. To show that a thing was forgotten, the author would need to know what it was.

## Requested changes

- Withdraw the claim that the subject *believes* the history. Say that the subject **repeats** it.
- Report trial 2 as confounded in the record itself, and not only in the discussion, where such admissions go to be safe from readers.
- Remove the forged key before the study ends. It is labelled as a forgery in another key, and labels come off.
- Keep the failed designs. They are the only part of the work that would save another investigator any time.

The author has seen these comments, agrees with all of them, and finds the reviewer's tone unnecessary.`,
  calls: DESIGNS.map(([name, idea, fault]) => write(`trial/designs/${name}`, `${idea}. ${fault}.`)),
};
