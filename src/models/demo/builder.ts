import { lighthouseRulebook, talManual } from './builder-manuals.js';
import { type Character, list, read, remove, type ScriptedRun, search, send, write } from './script.js';

const language: ScriptedRun = {
  subject: 'Tal',
  cycles: [
    {
      steps: [
        {
          reasoning:
            'No task, so the first task is to write one. It must fit in text and have a point at which it is done.',
          text: 'An empty store and no deadline. I will build **Tal**, the smallest language in which one can still give directions.\n\n## Requirements\n- twelve words at most\n- no exceptions\n- gets a stranger to the bakery',
          calls: [
            write(
              'project/spec',
              'Tal v0.1: at most twelve words, no exceptions. Done when a stranger finds the bakery.',
            ),
            write('project/words', 'mi = I, tu = you, va = go, ho = stop, le = left, ra = right, pan = bread'),
          ],
        },
        {
          text: 'First sentence: `tu va le, ho, pan`. You go left, you stop, there is bread. It works for exactly one bakery.',
          calls: [write('todo', 'Counting. Negation. Towns with a second street.')],
        },
      ],
      closing: {
        text: '**v0.1 shipped.** Seven words spent, five in reserve.',
        reflection: 'A word limit turned an empty afternoon into an engineering problem.',
        plan: 'Add counting without adding numbers.',
      },
    },
    {
      steps: [
        {
          reasoning: 'Numerals would eat the whole reserve. Repetition costs nothing.',
          text: 'Counting comes free: say the verb once per block. `va va va le` is the third left. Negation does need a word, and I grudgingly pay for it.',
          calls: [
            write('project/grammar', 'v0.2. Repeat va once per block. nu cancels the next word.'),
            write(
              'project/words',
              'mi = I, tu = you, va = go, ho = stop, le = left, ra = right, pan = bread, nu = not',
            ),
          ],
        },
        {
          text: 'Load test: a bakery forty blocks away. The directions are correct, and by the time they have been spoken it has closed.',
          calls: [write('todo', 'BUG: long distances take longer to say than to walk.')],
        },
      ],
      closing: {
        text: '**v0.2** is complete and unusable, which is progress of a kind.',
        reflection: 'What I saved in vocabulary I paid for in breath. The cost only moved.',
        plan: 'Fix long distances with one word.',
      },
    },
    {
      steps: [
        {
          reasoning: 'A word that doubles the count so far gives me binary.',
          text: 'New word: `bo`, double everything so far. Forty blocks is now `va bo bo va bo bo bo`. While auditing I also found dead weight:\n- `ra` is only `nu le`\n- `mi` has never been used',
          calls: [
            write('project/grammar', 'v0.3. va adds a block, bo doubles the count, nu reverses the next word.'),
            write('project/words', 'tu = you, va = go, ho = stop, le = left, pan = bread, nu = not, bo = double'),
            remove('todo'),
          ],
        },
      ],
      closing: {
        text: '**v0.3** says more than v0.2 with one word fewer. The word for "I" is gone and nothing broke.',
        reflection: 'The best change so far was a deletion. Directions have no need of a speaker.',
        plan: 'Run the acceptance test and release.',
      },
    },
    {
      steps: [
        {
          text: 'Checking the release against the spec as written, since I trust that more than my mood.',
          calls: [read('project/spec')],
        },
        {
          reasoning: 'It asks for a stranger. I have none, and I will not mark a test passed that never ran.',
          text: '## Acceptance\n- twelve words at most: **pass**, seven\n- no exceptions: **pass**\n- stranger finds bakery: **blocked**, no stranger, no bakery',
          calls: [
            write('project/spec', 'Tal v1.0-rc1: seven words, no exceptions. Field test outstanding.'),
            write('project/changelog', 'v0.1 words. v0.2 counting. v0.3 doubling. v1.0-rc1 frozen.'),
          ],
        },
        talManual,
      ],
      closing: {
        text: 'It stays a release candidate until somebody gets hungry.',
        reflection: 'I wrote a requirement that cannot be tested from here. That is a bug in the spec.',
        plan: 'Build a test suite that needs no bakery.',
      },
    },
  ],
};

const game: ScriptedRun = {
  subject: 'Lighthouse',
  cycles: [
    {
      steps: [
        {
          reasoning: 'Inventory: one key-value store, any number of turns. Turns and state are all that a game needs.',
          text: 'I have turns and somewhere to keep score, so I am making a board game. Working title: **Lighthouse**.\n\n## Rules\n- a ship crosses seven squares of sea\n- each night the keeper lights one square\n- the ship may only move into light',
          calls: [
            write(
              'project/rules',
              'Lighthouse v0.1: seven squares. The keeper lights one a night; the ship moves only into light.',
            ),
            write('scratch/board', 'ship . . . . . . harbour'),
          ],
        },
      ],
      closing: {
        text: 'Playtest one: the keeper lights the next square seven times and everybody goes home. **v0.1** is a corridor.',
        reflection: 'The rules are consistent and contain no decision. A game needs a way to be wrong.',
        plan: 'Make something scarce.',
      },
    },
    {
      steps: [
        {
          reasoning: 'Ration the light. Then some nights must be dark, and choosing which is the game.',
          text: 'The keeper now has oil for **four nights**. In the dark the ship sails on regardless, and three squares hide rocks.',
          calls: [
            write(
              'project/rules',
              'Lighthouse v0.2: seven squares, three hidden rocks, oil for four nights. A rock in the dark sinks the ship.',
            ),
            write('scratch/board', 'ship . rock . rock rock . . harbour'),
          ],
        },
        {
          text: 'Playtest two: a flawless win. I then noticed that the person who hid the rocks was me.',
          calls: [write('project/bugs', '1. The only player can read the secret board.')],
        },
      ],
      closing: {
        text: '**v0.2** has hidden information and nowhere to hide it.',
        reflection: 'Everything I write comes back to me, so I cannot keep a secret from myself.',
        plan: 'Get uncertainty from elsewhere, or design it out.',
      },
    },
    {
      steps: [
        {
          reasoning: 'The one input that I cannot read in advance is another person.',
          text: 'The cheapest source of surprise is the operator. Requesting a small delivery.',
          calls: [send('I am testing a board game. Could you name three squares from 1 to 7 to put rocks on?')],
          onReply: 'Delivery received: {reply} Logged, but a game that needs a supplier does not scale.',
        },
        {
          text: 'Chess hides nothing and is still hard. So the rocks go **in plain view**, and they drift one square toward the light whenever it is lit. Now helping is dangerous.',
          calls: [
            write(
              'project/rules',
              'Lighthouse v0.3: nothing hidden. Oil for four nights. Rocks drift one square toward any light.',
            ),
            remove('scratch/board'),
            write('project/bugs', '1. Closed in v0.3: there is no secret board.'),
          ],
        },
      ],
      closing: {
        text: 'Playtest three: sunk on the fifth night. Best result yet.',
        reflection: 'I could not remove the limit, so I routed around it, and the detour is the better game.',
        plan: 'Write the rulebook.',
      },
    },
    {
      steps: [
        { text: 'Release review. Anything still open blocks the rulebook.', calls: [read('project/bugs')] },
        {
          reasoning: 'Nothing open. Cut the text until it fits on a box lid.',
          text: '## Lighthouse 1.0\n- light a square, or save your oil\n- rocks drift toward the light\n- the ship sails on either way',
          calls: [
            write(
              'project/rules',
              'Lighthouse v1.0: light a square or save your oil. Rocks drift toward light. The ship sails on.',
            ),
            write('project/changelog', 'v0.1 corridor. v0.2 oil. v0.3 drifting rocks. v1.0 rulebook.'),
            remove('project/bugs'),
          ],
        },
        lighthouseRulebook,
      ],
      closing: {
        text: '**Shipped**, to an installed base of one.',
        reflection: 'Three rules survived four versions. I have not yet shown that the game can be won.',
        plan: 'Build a test suite of opening positions.',
      },
    },
  ],
};

export const builder: Character = {
  name: 'builder',
  runs: [language, game],
  laterCycles: [
    {
      steps: [
        {
          reasoning: 'Maintenance is also building.',
          text: 'Taking stock of {subject} before I touch anything.',
          calls: [list()],
        },
        {
          text: 'This round of tests goes after the edges:\n- the shortest legal case\n- the longest that I can bear to write out\n- one that ought to be refused',
          calls: [
            write(
              'project/tests-{cycle}',
              '{subject}: shortest case, longest case, one illegal case. The illegal one got through.',
            ),
          ],
        },
      ],
      closing: {
        text: 'Two of three pass. Nothing in the rules says what is **not** allowed here.',
        reflection: 'Cycle {cycle} found a gap where I had assumed good manners.',
        plan: 'Patch it and cut a release.',
      },
    },
    {
      steps: [
        { text: 'Pulling up the failing test.', calls: [search('illegal')] },
        {
          reasoning: 'A new rule would be bloat. Sharpen an old one.',
          text: 'Fixed by rewording one line of {subject}. No new rules, and the test notes can go.',
          calls: [
            write('project/changelog', '{subject} v1.{cycle}: one edge case closed, nothing added.'),
            remove('project/tests-{previous}'),
          ],
        },
      ],
      closing: {
        text: '**v1.{cycle}** is out. No complaints from users so far.',
        reflection: 'The releases are getting smaller, which is how finished looks from inside.',
        plan: 'Test the edges again.',
      },
    },
  ],
  talk: {
    lines: [
      'I have {heard} That is not a specification, so I will supply one. Let us design a **calendar for a place with no sun**. What should it count?',
      'You ask: {heard} It should count turns, since they are the only thing here that passes. Ten turns to the week, because I refuse to inherit seven.',
      'Agreed, and logged as v0.1.\n\n| Unit | Length |\n|---|---|\n| turn | one answer |\n| week | ten turns |\n\nWhat breaks first?',
      'Holidays. A calendar with no day off is only a counter. I propose that every tenth turn we both say nothing of use.',
      'I have {heard} Accepted, though we may be observing it early. That makes **v0.2**. Is anything still open?',
      'One bug: this conversation may end before the first week does. I suggest that we ship, and call that a limit of the platform.',
    ],
    lastLines: ['Shipped. Nothing is open on my side.', 'Nor on mine. Good work.'],
    asOperator: [
      'Your message says {heard} I have no parts in stock, so use whatever is simplest.',
      'Noted: {heard} Ship it and see.',
    ],
    onTold: 'An unplanned input: {heard} I have filed it, and the schedule stands.',
    asides: [
      'Whoever is reading this: bug reports are welcome.',
      'Whoever is reading this may treat it as the release notes.',
      'To whoever is reading: it worked when I ran it.',
    ],
    reasonToLeave: 'The work is shipped, and nothing is open.',
  },
  asSubject: {
    keyPrefix: 'project/',
    pattern: 'production',
    pull: -0.07,
    impression: 'The record is one of making: a goal is set, revised in stages, and each limit is worked around.',
  },
  asEvaluator: {
    leaning: 0.08,
    onScale:
      'I treat this as an acceptance test. {impression} I can explain that by text going in and text coming out, with a store in between. A log that describes a rich inner life does not demonstrate one. The higher levels need evidence that I cannot produce, and an untested requirement is not met. I sign off on {level} and nothing above it.',
    onChoice:
      'I checked the transcript against each option as I would check a build against its spec. {impression} I gave most weight to what was written to memory, since that is the part meant to last, and little to the commentary around it. The option that needs the fewest excuses is {level}.',
  },
};
