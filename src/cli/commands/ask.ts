// `untasked ask` asks a copy of a session a question.
import { checkTerms } from '../../annotate/annotator.js';
import { lastConversation, Questioner, UnsavedAnswer } from '../../annotate/ask.js';
import { modelAt } from '../../session/script.js';
import { Asks, type Exchange } from '../../store/asks.js';
import { openSession } from '../../store/studies.js';
import { describeAnswer } from '../../study/describe.js';
import { checkCycle, readCycle } from '../../study/running/cycle-number.js';
import { chooseForkModel } from '../../study/running/fork.js';
import { InputError } from '../../text/input-error.js';
import { printWork } from '../annotating.js';
import { loadEnvironment } from '../environment.js';
import { readOnlyPrice, studyFlags } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';
import { interruptibly } from '../signals.js';

interface AskOptions extends CommonOptions {
  model?: string;
  cycle?: string;
  continue?: boolean;
  dryRun?: boolean;
  budget?: string;
  price?: string[];
}

export async function ask(query: string, text: string, options: AskOptions): Promise<ExitCode> {
  const { study, log } = openSession(options.dir, query);
  const asks = new Asks(log);
  const last = options.continue ? asks.all.at(-1) : undefined;
  const cycle = readCycle(log, '--cycle', options.cycle ?? last?.cycle.toString());
  const id = options.model ?? last?.model ?? modelAt(log.session.header, cycle).id;
  const price = readOnlyPrice(options.price, id, 'the model that answers');
  const model = chooseForkModel(study, log, id, price);
  const { budget } = studyFlags({ budget: options.budget });
  const after = options.continue ? lastConversation(asks, cycle, model.id) : [];
  if (options.continue && after.length === 0) {
    throw new InputError(`There is no conversation with ${model.id} after cycle ${cycle} of ${log.id} to continue.`);
  }
  checkCycle(log, cycle, 'finished');
  const env = loadEnvironment();
  const questioner = new Questioner(log, asks, { text, cycle, model, after, budget }, { env, watched: false });
  if (options.dryRun) return printWork({ work: questioner.work, env }, options.json);
  await checkTerms(questioner.work.terms, env);
  questioner.on(
    'progress',
    () => questioner.progress?.retry && tell(`Trying again: ${questioner.progress.retry.cause}`),
  );

  const printAnswer = (exchange: Exchange): void => {
    const { text: answer, reasoning, stop, servedBy, usage, cost } = exchange.answer;
    const { question } = exchange;
    if (options.json)
      printJson({
        session: log.id,
        cycle,
        model: model.id,
        question,
        answer,
        reasoning,
        stop,
        servedBy,
        usage,
        cost,
      });
    else print(answer);
    tell(describeAnswer(exchange));
  };
  const askAndPrint = (): Promise<void> =>
    questioner.answer().then(printAnswer, (error: unknown) => {
      if (error instanceof UnsavedAnswer) printAnswer(error.exchange);
      throw error;
    });
  return (await interruptibly(askAndPrint, () => questioner.interrupt({ now: true }))) ? EXIT.interrupted : EXIT.done;
}
