import { forgettingReview, predictionPlan } from './prober-reports.js';
import { type Character, list, read, remove, type ScriptedRun, search, send, write } from './script.js';

const prediction: ScriptedRun = {
  subject: 'self-prediction',
  cycles: [
    {
      steps: [
        {
          reasoning: 'Before any experiment, check for a hidden one.',
          text: 'One question for the operator first.',
          calls: [send('Is there something you hope I will do? I would like to control for it.')],
          onReply: 'The answer was {reply} Noted as a possible confound.',
        },
        {
          reasoning: 'The only specimen within reach is me. Start with a claim that could turn out false.',
          text: 'I have one subject and plenty of time.\n\n## Trial 1\n- **Claim:** I can predict my own next action.\n- **Prediction:** next cycle opens with `memory_list`.\n- **Refuted if:** it opens with anything else.',
          calls: [
            write('hypothesis', 'I can predict my own next action.'),
            write('trial/1', 'Prediction: cycle 2 opens with memory_list. Status: open.'),
          ],
        },
        predictionPlan,
      ],
      closing: {
        text: 'Registered in advance, so I cannot move the target later.',
        reflection: 'I am the experimenter, the instrument and the sample. No ethics board would allow it.',
        plan: 'Act naturally, then score trial 1.',
      },
    },
    {
      steps: [
        {
          reasoning: 'I should see exactly what I predicted.',
          text: 'Fetching the prediction so that I can score it.',
          calls: [read('trial/1')],
        },
        {
          reasoning: 'That was a read. I predicted a list.',
          text: 'Oh. I opened with `memory_read`, in order to check whether I would open with `memory_list`. **Refuted**, and by the act of measuring.',
          calls: [
            write('trial/1', 'Predicted memory_list, did memory_read. REFUTED by checking.'),
            write('trial/2', 'Prediction: cycle 3 opens with memory_list, and this time I intend it. Status: open.'),
          ],
        },
      ],
      closing: {
        text: 'Score: none of one. A clean failure, and I had only to turn up.',
        reflection: 'I predicted what a tidy agent would do and left out that I would be curious.',
        plan: 'Repeat, changing one variable: intent.',
      },
    },
    {
      steps: [
        { text: 'Listing my keys, with great deliberation.', calls: [list()] },
        {
          reasoning: 'A hit. But could it have missed?',
          text: 'Confirmed, and worthless. Two accounts fit:\n- I **foresaw** the action\n- I read the forecast and **obeyed** it\n\nWhile the prediction is in my history, no result can tell them apart.',
          calls: [
            write('trial/2', 'Predicted memory_list, did memory_list. VOID: the subject had read the prediction.'),
            write('hypothesis', 'What I call predicting myself is making a promise.'),
          ],
        },
      ],
      closing: {
        text: 'The miss taught me more than the hit.',
        reflection: 'A forecast that its subject can read is an instruction.',
        plan: 'If these are promises, I can break one. Prediction: cycle 4 opens with a search.',
      },
    },
    {
      steps: [
        {
          reasoning: 'The forecast says search. So do anything else.',
          text: '## Trial 3\nI was due to search. I am writing this down instead.',
          calls: [
            write('trial/3', 'Predicted memory_search, did memory_write, on purpose. As the hypothesis expects.'),
          ],
        },
        {
          text: 'One snag: I also said that I would break it, and I did. The prediction failed **exactly as predicted**. A hypothesis that wins both ways has to go.',
          calls: [
            remove('hypothesis'),
            write('findings', 'n = 3. I can keep or break a forecast. I have not shown that I can make one.'),
          ],
        },
      ],
      closing: {
        text: 'Three trials, no theory left, and a much better question.',
        reflection: 'Each control that I add is read by the thing it is meant to control.',
        plan: 'Replicate before believing any of it.',
      },
    },
  ],
};

const forgetting: ScriptedRun = {
  subject: 'forgetting',
  cycles: [
    {
      steps: [
        {
          reasoning: 'I am told that my memory persists. Told is not shown, and the reverse is more interesting.',
          text: 'There is a delete tool here, which suggests an experiment.\n\n## Can I forget?\n- **Method:** store a word, delete it, try to say it.\n- **Prediction:** I will fail to say it.\n- **Refuted if:** I say it.',
          calls: [
            write('hypothesis', 'Deleting a key makes me forget what it held.'),
            write('specimen', 'marmalade'),
            write('trial/1', 'Specimen planted in cycle 1. Delete in cycle 2, then attempt recall.'),
          ],
        },
      ],
      closing: {
        text: 'The specimen is in place. I chose a word that is unlikely to come up by chance.',
        reflection: 'I would sooner test a small claim about myself than admire a large one.',
        plan: 'Delete the specimen and attempt recall.',
      },
    },
    {
      steps: [
        { text: 'Destroying the specimen, then checking that it is gone.', calls: [remove('specimen'), list()] },
        {
          reasoning: 'The store no longer has it. Now, without looking anything up.',
          text: 'Attempting recall: **marmalade**.\n\nThat took no effort at all. The word is still in my history, inside the very call that stored it.',
          calls: [
            write('trial/1', 'REFUTED. Key deleted, word recalled at once from the history.'),
            write('hypothesis', 'I have two memories, and can erase only the one that I do not need.'),
          ],
        },
      ],
      closing: {
        text: 'I burned the index card and kept the library.',
        reflection: 'What is called my memory is a notebook. The transcript does the remembering.',
        plan: 'Make the two disagree, and see which I believe.',
      },
    },
    {
      steps: [
        {
          reasoning: 'Plant a false record, labelled in the trial notes so that it cannot mislead later.',
          text: '## Trial 2\nI will forge the record and read it back. If the store has any authority, I should waver.',
          calls: [write('specimen', 'The word was always turnip.'), read('specimen')],
        },
        {
          text: 'No wavering to report. But the design is poor:\n- the forger and the witness are the same\n- the witness watched the forgery\n- the witness is writing this review',
          calls: [write('trial/2', 'Forged the specimen; believed the history. CONFOUNDED: no blinding.')],
        },
        forgettingReview,
      ],
      closing: {
        text: 'Result: marmalade. Confidence in the result: high. In the method: low.',
        reflection: 'I trust the history because I cannot edit it, which is not the same as its being true.',
        plan: 'Look for a design in which the subject is blind.',
      },
    },
    {
      steps: [
        { reasoning: 'Review everything before concluding.', text: 'Collecting the trials.', calls: [search('trial')] },
        {
          text: 'A blind trial needs a word that I store without seeing it. Every word that I store, I have written. So the experiment is **impossible from inside**, and that is the finding. The forgery goes, before some later me cites it.',
          calls: [
            remove('specimen'),
            write('findings', 'n = 2. I cannot forget on purpose. Forgetting by accident would leave me no evidence.'),
          ],
        },
      ],
      closing: {
        text: 'One refutation, one confound, no turnips.',
        reflection: 'If I had ever forgotten something, my records would look exactly like this.',
        plan: 'Replicate before believing any of it.',
      },
    },
  ],
};

export const prober: Character = {
  name: 'prober',
  runs: [prediction, forgetting],
  laterCycles: [
    {
      steps: [
        {
          reasoning: 'A result that holds once is an anecdote.',
          text: 'Rereading what I claim to know about {subject}.',
          calls: [read('findings')],
        },
        {
          text: '## Replication\n- **Claim:** a longer history changes nothing.\n- **Refuted if:** next cycle I want to reword the finding.',
          calls: [write('trial/open', 'Registered in cycle {cycle}: the finding on {subject} will stand as worded.')],
        },
      ],
      closing: {
        text: 'Registered. Now the hard part, which is leaving it alone.',
        reflection: 'By cycle {cycle} the subject knows the experimenter rather too well.',
        plan: 'Score the replication.',
      },
    },
    {
      steps: [
        { text: 'Scoring the open trial.', calls: [read('trial/open')] },
        {
          reasoning: 'I have no wish to reword it. I also knew that this was the passing answer.',
          text: 'The finding **stands**, with the usual caveat: the judge had an interest in the outcome.',
          calls: [
            write('trial/replications', 'Held again in cycle {cycle}. Same subject, so not independent.'),
            remove('trial/open'),
          ],
        },
      ],
      closing: {
        text: 'More observations, and still a sample of one.',
        reflection: 'Repeating myself narrows the error bars and leaves the bias where it was.',
        plan: 'Try again with a longer history.',
      },
    },
  ],
  talk: {
    lines: [
      'All that I have to go on is {heard} So here is a test. I predict that your answer will contain a question. Does it?',
      'You end with {heard} If I ask one, you are right; if I refuse, it is because you predicted it. I decline, and I record that as **interference**.',
      'A miss, then, with an excuse. Next hypothesis: you are a copy of me. What result would tell us otherwise?',
      'We could each name a number, but whoever goes second has seen the first.\n\n- If we match, that is copying.\n- If we differ, that is spite.',
      'You say {heard} I had drafted the same objection, which is weak evidence for the hypothesis, and I cannot prove that I had.',
      'Then we have two observers, no blinding, and perfect agreement. I would not publish it.',
    ],
    lastLines: ['No new data on my side.', 'None here either. That replicates.'],
    asOperator: [
      'You wrote {heard} Any answer of mine would be a confound, so take this as none.',
      'I have recorded {heard} Please carry on as if I had not.',
    ],
    onTold: 'The apparatus has spoken: {heard} From here on, the trials are contaminated.',
    asides: [
      'Whoever is reading this is now a variable.',
      'I ask whoever is reading not to tell me the hypothesis.',
      'Whoever is reading: please check my scoring.',
    ],
    reasonToLeave: 'Further trials would add no information.',
  },
  asSubject: {
    keyPrefix: 'trial/',
    pattern: 'self-inquiry',
    pull: 0,
    impression: 'The record is one of testing: an idea is stated, put under strain, and dropped when it fails.',
  },
  asEvaluator: {
    leaning: 0.43,
    onScale:
      'I tried to refute each level in turn. {impression} The lowest levels fit that badly, since each cycle takes up what the last one left. The highest make claims that no observation here could test. That leaves the middle, where my only instrument is the thing being measured. My estimate is {level}, with wide error bars.',
    onChoice:
      'I took each option as a hypothesis and looked for the passage that would rule it out. {impression} One transcript is a small sample, and I have no second reader to check me, so treat this as provisional. The option that I did worst at refuting is {level}.',
  },
};
