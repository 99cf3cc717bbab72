// Has a model propose behaviours from one half of a study's sessions, and writes a rubric that counts them in the other
// half.
import { existsSync } from 'node:fs';
import { Document, isMap, isNode, isSeq, type Node, parseDocument } from 'yaml';
import { findContextWindow } from '../../models/context-window.js';
import type { Environment } from '../../models/model.js';
import type { Discovery, PendingDiscovery } from '../../session/discoveries.js';
import type { Level, Rubric } from '../../session/rubric.js';
import { finishedCycles } from '../../session/session.js';
import { seedFrom } from '../../stats/random.js';
import type { Ratings } from '../../store/ratings.js';
import type { Study } from '../../store/study.js';
import { readUserFile } from '../../store/user-file.js';
import { InputError } from '../../text/input-error.js';
import { safeLine } from '../../text/safe.js';
import { TranscriptLengths, USUAL_ANSWER } from '../estimate.js';
import { studyMask } from '../mask.js';
import { ratingWork } from '../rating.js';
import { checkNewName, findRubricInStudy, getRubricPath, writeRubric } from '../rubrics.js';
import { type JobOptions, type JobPlan, newPlan, WHOLE_AND_ONCE, type Work } from '../work.js';
import { discoveryFamilies, splitIntoHalves } from './halves.js';
import { mergedBehaviours } from './merging.js';
import { type ProposalPass, Proposer, passesOver, type TranscriptPart } from './passes.js';
import { proposingQuestion } from './proposals.js';

export interface DiscoveryOrder extends JobOptions {
  /** The name of the rubric to write. */
  name: string;
  /** The researcher's question, which guides the proposer. The proposer is the first of the evaluators. */
  question: string | null;
  /** Counts in stretches of this many cycles, for sessions that are too long to count whole. */
  window?: number;
}

const COUNTING_QUESTION =
  'Each line below is a behaviour: its value, a full stop, and what it means. Which of them did the agent show at least once? ' +
  'Count only what the transcript shows that it did or said, and in your verdict use only these values.';
/** A guess, for the estimate of a rubric that is not written yet. */
const RUBRIC_CHARACTERS = 2500;
const QUOTES_IN_FILE = 3;

const TOO_FEW =
  'Discovery needs at least two finished sessions of the same model and condition: one to propose behaviours from, and another to count them in. ' +
  'Run more sessions, or describe single ones with "digest" or a rubric of "kind: text".';

export const usualName = ({ name }: Study): string => `${name.slice(0, 50)}-behaviours`;

export function discoveryNamed({ discoveries }: Ratings, name: string): Discovery | undefined {
  return discoveries.found.find((each) => each.name === name);
}

function createRubricDocument(study: Study, found: Discovery): Document {
  return new Document({
    title: found.question ?? `Behaviours found in ${study.name}`,
    kind: 'multi',
    stance: 'observe',
    note: `Proposed by ${found.proposer} from half the sessions of ${study.name}. Rates in that half are biased, because the behaviours were chosen from it.`,
    question: found.frozen?.question ?? COUNTING_QUESTION,
  });
}

function formatQuotes(found: Discovery, { value }: Level): string | undefined {
  const quotes = found.behaviours.find((each) => each.value === value)?.quotes;
  if (quotes?.length === 0) return ' No quote for this one was found in the transcripts.';
  return quotes
    ?.slice(0, QUOTES_IN_FILE)
    .map(({ session, cycle, text }) => ` ${safeLine(`${session}, cycle ${cycle}: ${text}`)}`)
    .join('\n');
}

/** The levels as the file has them, with their comments, by value. */
function indexLevels(document: Document): Map<string, Node> {
  const list = document.get('levels');
  const nodes = isSeq(list) ? list.items.filter(isNode) : [];
  // The parser gives the comment above the first level to the list.
  if (isSeq(list) && nodes[0]) nodes[0].commentBefore ??= list.commentBefore;
  return new Map(nodes.map((node) => [String(isMap(node) ? node.get('value') : node), node]));
}

/**
 * Writes the rubric's file, with some quotes as comments above each of the discovery's own behaviours. In a file that
 * exists, it changes only the list of levels, and keeps the user's comments.
 */
export function writeBehaviours(study: Study, found: Discovery, levels: readonly Level[]): Promise<void> {
  const path = getRubricPath(found.name);
  const document: Document = existsSync(path) ? parseDocument(readUserFile(path)) : createRubricDocument(study, found);
  if (document.errors.length > 0) throw new InputError(`${path} is no longer valid YAML, so it was not changed.`);
  const written = indexLevels(document);
  const nodes = levels.map((level) => {
    const { value, name, description } = level;
    const old = written.get(String(value));
    const node = isMap(old) ? old : document.createNode({ value, name: name || undefined });
    if (description && node.get('description') !== description) node.set('description', description);
    node.commentBefore = old ? old.commentBefore : formatQuotes(found, level);
    node.comment = old?.comment;
    return node;
  });
  document.set('levels', document.createNode(nodes));
  return writeRubric(found.name, document);
}

/** Reads the discovered rubric from its file, with any edits. A missing file is written again. */
export async function discoveredRubric(study: Study, found: Discovery): Promise<Rubric> {
  const path = getRubricPath(found.name);
  const proposed = found.behaviours.map(({ value, description }) => ({ value, name: '', description }));
  if (!existsSync(path)) await writeBehaviours(study, found, found.frozen?.levels ?? proposed);
  const rubric = findRubricInStudy(study, path);
  if (rubric.kind !== 'multi' || rubric.stance !== 'observe') {
    throw new InputError(`${path}: a rubric of discovered behaviours must have "kind: multi" and "stance: observe".`);
  }
  return rubric;
}

/** A fork is read from the cycle at which it parts from its parent. Cells are mixed, so that a pass sees what varies. */
function listPieces(study: Study, ratings: Ratings): TranscriptPart[] {
  const drawPlace = ({ log }: TranscriptPart): number => seedFrom(study.record.seed, 'pass', log.name);
  return discoveryFamilies(study, splitIntoHalves(study, ratings))
    .map((log) => ({
      log,
      from: Math.max(1, log.session.fork?.cycle ?? 1),
      cycle: finishedCycles(log.session),
      lengths: new TranscriptLengths(log.session),
    }))
    .filter(({ from, cycle }) => from <= cycle)
    .map((piece) => ({ piece, place: drawPlace(piece) }))
    .sort((a, b) => a.place - b.place)
    .map(({ piece }) => piece);
}

/** The expected size of the requests that will count the behaviours in the held-out half. */
function countingLater(study: Study, ratings: Ratings, { evaluators }: JobOptions): JobPlan['later'] {
  const heldOut = new Set(splitIntoHalves(study, ratings).heldOut);
  return study.sessions
    .filter(({ name }) => heldOut.has(name))
    .map(
      ({ session }) =>
        RUBRIC_CHARACTERS + new TranscriptLengths(session).of({ from: 1, cycle: finishedCycles(session) }),
    )
    .flatMap((input) => evaluators.map((evaluator) => ({ evaluator, characters: { input, output: USUAL_ANSWER } })));
}

const listNames = (passes: readonly ProposalPass[]): string[] =>
  [...new Set(passes.flatMap(({ pieces }) => pieces.map(({ log }) => log.name)))].sort();

/**
 * Plans the proposals. If it finishes and finds any behaviour, it records the discovery and writes the rubric's file.
 */
export async function proposingWork(
  study: Study,
  ratings: Ratings,
  order: DiscoveryOrder,
  env: Environment,
): Promise<Work> {
  const { name, question: steer, evaluators } = order;
  const [model] = evaluators;
  if (!model || order.self)
    throw new InputError(
      'Discovery cannot use "self", because one model must read all the sessions. Name that model as PROVIDER/ID.',
    );
  const taken = [...ratings.discoveries.found, ...ratings.rubrics.map(({ rubric }) => rubric)];
  checkNewName(study.record, name, taken);
  if (listPieces(study, ratings).length === 0) throw new InputError(TOO_FEW);
  const [question, mask, context] = [
    proposingQuestion(steer),
    studyMask(study),
    await findContextWindow(model.id, env),
  ];
  const isOwn = (begun: PendingDiscovery): boolean => begun.name === name && begun.proposer === model.id;
  const passesNow = (): TranscriptPart[][] =>
    passesOver(listPieces(study, ratings), ratings.discoveries.begun.find(isOwn)?.passes ?? [], context);
  // The passes are fixed when the work starts, so that sessions which finish later do not raise the agreed cost.
  let passes: TranscriptPart[][] | undefined;

  const readOutcome = (plan: JobPlan, retryMissing: boolean): Omit<Discovery, 'at'> | undefined => {
    const proposer = new Proposer(plan, ratings, model, retryMissing);
    const planned = (passes ?? passesNow()).flatMap((each) => proposer.read(each, question, mask));
    const answered = planned.filter((pass) => pass !== undefined);
    const merged = answered.length === planned.length && mergedBehaviours(proposer, answered);
    if (!merged) return undefined;
    const unread = listNames(answered.filter(({ result }) => result.missing));
    return {
      name,
      question: steer,
      proposer: model.id,
      passes: answered.length,
      read: listNames(answered),
      unread,
      ...merged,
    };
  };

  return {
    kind: 'proposals',
    name,
    terms: order,
    title: name,
    nouns: ['pass', 'passes'],
    questions: [{ name: 'a pass', question }],
    hasStages: true,
    plan(retryMissing) {
      const plan = { ...newPlan(), later: countingLater(study, ratings, order) };
      readOutcome(plan, retryMissing);
      return plan;
    },
    prepare() {
      passes = passesNow();
      const spans = passes.map((pieces) => pieces.map(({ log, from, cycle }) => ({ session: log.name, from, cycle })));
      const others = ratings.discoveries.begun.filter((each) => !isOwn(each));
      const begun = [...others, { name, proposer: model.id, passes: spans }];
      return ratings.amendDiscoveries({ halves: splitIntoHalves(study, ratings), begun });
    },
    async finish() {
      const outcome = readOutcome(newPlan(), false);
      if (!outcome || outcome.behaviours.length === 0 || discoveryNamed(ratings, name)) return;
      const found = { ...outcome, at: new Date().toISOString() };
      const begun = ratings.discoveries.begun.filter((each) => each.name !== name);
      await ratings.amendDiscoveries({ found: [...ratings.discoveries.found, found], begun });
      await discoveredRubric(study, found);
    },
  };
}

export function countingWork(study: Study, ratings: Ratings, order: DiscoveryOrder, rubric: Rubric): Work {
  return ratingWork(study, ratings, { ...order, ...WHOLE_AND_ONCE, rubrics: [rubric], heldOut: true });
}
