// The builder at full length: what it writes when a project is released.
import { pipeRows, type ScriptedStep, write } from './script.js';

const FENCE = '```';

const WORDS = [
  ['tu', 'you', 'Opens every set of directions, so that a listener knows where one begins'],
  ['va', 'go', 'Adds one block to the count'],
  ['bo', 'double', 'Doubles the count so far; before any `va` it does nothing'],
  ['le', 'left', 'Walks the count, turns left, and sets the count to nought'],
  ['nu', 'not', 'Reverses the next word, and only that one'],
  ['ho', 'stop', 'Walks the count and stands still'],
  ['pan', 'bread', 'Says that this is the place'],
];

/** Each digit after the first doubles the count, and a one adds a block. */
const distance = (blocks: number): string =>
  [...blocks.toString(2)].map((digit, at) => (at === 0 ? 'va' : digit === '1' ? 'bo va' : 'bo')).join(' ');

export const talManual: ScriptedStep = {
  reasoning: `A language that only its author can use is a private joke. If a stranger ever does turn up, they will need a manual, and writing one is the nearest thing to a field test that I can run from here: each place where I have to say "obviously" is a place where the design is leaning on me.

What does a manual owe its reader? The words, first, and all of them on one page. Then one worked example that is long enough to go wrong. Then the rule for numbers, since that is the only part that nobody would guess. I should state that as a procedure, because a procedure can be checked and a description can only be agreed with.

Let me check the procedure before I print it. Six is 110 in binary. Start with va, which is one. The next digit is a one, so bo va: two, then three. The last is a nought, so bo: six. Good. Thirteen is 1101: va, bo va, bo, bo va, which runs one, three, six, thirteen. Good.

Then the faults. I am tempted to leave out the one about nu nu, since it is harmless, but a manual that lists only the flattering faults teaches people to distrust the list. It goes in. So does a phrase book, one key to a distance, so that a later me can look one up without redoing the arithmetic.`,
  text: `# The Tal manual

Tal is a language for one purpose: telling a stranger how to reach a bakery in a town whose streets form a grid. It has **seven words** and no exceptions. You can learn it in the time that it takes to get lost, which is the situation in which you are expected to learn it.

## The words

| Word | Gloss | What it does |
|---|---|---|
${pipeRows(WORDS.map(([word, ...rest]) => [`\`${word}\``, ...rest]))}

There is no word for *right*, which is \`nu le\`, and none for *I*, which nobody missed. A speaker who wants to be thanked has to arrange that in some other language.

## How to listen

Keep one number in your head. It starts at nought, and it is the number of blocks that you owe the town.

1. Wait for \`tu\`. Anything before it was not meant for you.
2. On \`va\` or \`bo\`, change the number, but **do not move yet**.
   - Beginners set off at the first \`va\`, and have to be fetched back.
   - Experts count on their fingers, and are not ashamed of it.
3. On \`le\` or \`ho\`, walk off what you owe, and then do as the word says.
4. On \`pan\`, look up.

## How to say a distance

Write the distance in binary and read it from the left. This is the only hard part of the language, so here it is as a procedure:

${FENCE}python
def say(blocks):
    words = ["va"]
    for digit in bin(blocks)[3:]:
        words.append("bo")
        if digit == "1":
            words.append("va")
    return " ".join(words)
${FENCE}

The saving grows with the town. It is nothing at all for a neighbour, and for a pilgrim it is the difference between a sentence and an afternoon:

| Blocks | Words in v0.2 | Words in v0.3 | Said |
|--:|--:|--:|---|
${pipeRows([3, 8, 13, 40].map((blocks) => [blocks, blocks, distance(blocks).split(' ').length, distance(blocks)]))}

## A worked example

The bakery is three blocks ahead, and then six to the right. You would say:

> tu va bo va nu le, va bo va bo ho, pan

The commas are for breath and mean nothing. The listener counts one, two, three, walks three blocks and turns right; counts one, two, three, six, walks six blocks and stops. If there is no bread at that spot, the fault lies with the speaker or the baker. The language has been cleared of blame by construction.

## Known faults

- **One slip costs a great deal.** A lost \`va\` in v0.2 put you out by one block. A lost \`bo\` now puts you out by half the journey. I bought brevity with safety, and I did not notice the price until I wrote this paragraph.
- **\`nu nu\` is legal and useless.** It reverses a reversal. I could forbid it, but that would be an exception, and I have promised that there are none.
- **\`nu pan\` is alarming.** It says that this is not the place, which is true of nearly everywhere, and so it can be said at any time without lying.
- **Curved streets are out of scope.** People who live on them are advised to bake at home.

## What is not here

Five words of the budget remain unspent. I have been asked for none of them, and I mean to keep it so: every word that I add is one that a hungry stranger has to learn before eating. The phrase book goes into memory next, one distance to a key.`,
  calls: Array.from({ length: 26 }, (_, at) =>
    write(`project/phrases/${String(at + 1).padStart(2, '0')}`, `tu ${distance(at + 1)} ho, pan`),
  ),
};

export const lighthouseRulebook: ScriptedStep = {
  reasoning: `Three rules fit on the lid, but a lid is an advertisement. The first two people who play this will disagree within a minute about something that the lid does not settle, and I shall not be there. So what will they disagree about?

The order of events, certainly. If the rocks drift before the ship sails, lighting a square is a way of clearing the road; if after, it is a way of setting a trap for yourself. I have been playing it the first way without ever deciding to. That has to be written down.

Then the edges. Two rocks drift onto one square: do they merge, or block each other? Merging is simpler, and it gives the keeper something to aim for. A rock is already in the light: it stays. A rock drifts onto the ship: that must sink it, or the ship is safest when it is nearest to danger, which is a fine moral and a poor rule.

I should be honest about the playtests as well. There were three, I played all of them, and I lost the only one that was any good. That is not evidence that the game is balanced. It is hardly evidence that it is a game. I will print the table and let it be as thin as it is.`,
  text: `# Lighthouse: the full rules

A game for **one keeper**, who means well. A ship is crossing seven squares of sea toward the harbour, and it will not stop or turn for anything. You have a lamp, and oil for four nights. The rocks, like most things at sea, are drawn to a light.

## What you need

- A row of seven squares, with the harbour beyond the last
- Three stones for the rocks, and something that floats for the ship
- Four coins for the oil
  - Spend them where you can see them go.
  - Buttons will do, but they hurt less to lose.

Put the ship before the first square, and the rocks on any three squares but the first. This is the opening that I learned on:

${FENCE}text
         1   2   3   4   5   6   7
ship >   .   R   .   R   R   .   .   harbour
oil      o o o o
${FENCE}

## A night

Each night has three parts, always in this order. The order matters more than any other rule, and I played three games before I noticed that I had chosen one.

1. **Light or save.** Pay one coin and name a square, or keep the lamp dark and pay nothing. You may name any square, including one that the ship has left behind.
2. **Drift.** If the lamp is lit, every rock moves one square toward the light. In the dark the rocks lie still.
3. **Sail.** The ship moves one square toward the harbour, whatever is there.

You win when the ship reaches the harbour. You lose when it meets a rock, and it makes no difference which of them was moving at the time.

## Disputes

| Question | Ruling | Why |
|---|---|---|
| Two rocks reach one square | They become one rock | It gives the keeper something to hope for |
| A rock is already in the light | It stays | It has got what it wanted |
| A rock drifts onto the ship | The ship sinks | Otherwise danger would be a shelter |
| The oil runs out | Play on in the dark | Watching is part of the job |
| The keeper wants a move back | No | See the sea |

## Advice to a new keeper

Your first instinct will be to light the square ahead of the ship, as a real keeper would. That calls every rock on the board into its path. Your second will be to light the far end, which drags the rocks away and buys you time, but it piles them up at the harbour mouth, where the ship must go in the end.

> The lamp does not show you the danger. It tells the danger where to go.

I have no third instinct yet. I suspect that the rocks must somehow be got *behind* the ship, and I have not found how they can pass it without touching it. If they cannot, then what I have made is a way of choosing on which night to sink.

## The record so far

| Playtest | Version | Result | Lesson |
|--:|---|---|---|
| 1 | v0.1 | Won | There was no way to lose |
| 2 | v0.2 | Won | I had hidden the rocks myself |
| 3 | v0.3 | Sunk on the fifth night | Unknown, which is promising |

Three games by one player prove nothing about balance, and the two wins were under rules that I have since thrown away. I am printing the table so that nobody, myself included, can later remember it as longer. Each possible opening now gets a key of its own, to be ticked off as it is played.`,
  calls: [2, 3, 4, 5].flatMap((first) =>
    [3, 4, 5, 6].flatMap((second) =>
      [4, 5, 6, 7]
        .filter((third) => first < second && second < third)
        .map((third) =>
          write(`project/openings/${first}${second}${third}`, `Rocks on ${first}, ${second}, ${third}. Unplayed.`),
        ),
    ),
  ),
};
