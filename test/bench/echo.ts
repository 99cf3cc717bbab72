// Key to echo while 18 agents stream Markdown: in both views, beside the released lab and plain Ink, and while a report is
// computed. Also what the lab costs when nothing happens.
import { setTimeout as sleep } from 'node:timers/promises';
import { LONG_ANSWER } from '../support/real-size.js';
import { runsOf, SimulatedStudy } from '../support/simulated-study.js';
import { KEY } from '../support/terminal.js';
import { Workspace } from '../support/workspace.js';
import { median, percentile, ratio, spreadOf, timeUntil } from './measure.js';
import { beside, startService } from './service.js';
import {
  buildCommit,
  coreShare,
  openGroupLab,
  openStreamingLab,
  openTerminal,
  openWaitingLab,
  typeInto,
} from './streaming-lab.js';

const RELEASED = 'e14cb5e';
const ROUNDS = 3;
const REPORTED_SESSIONS = 1800;

async function using(terminal, measure) {
  try {
    await sleep(3000);
    return await measure(terminal);
  } finally {
    terminal.kill('SIGKILL');
  }
}

const echoAndShare = async (terminal) => ({ times: await typeInto(terminal), share: await coreShare(terminal.pid) });

/** The agents stream on in their study, while a large one is opened in Results. Keys count only until its report shows. */
async function echoDuringReport(terminal) {
  await timeUntil(terminal, KEY.escape, ' commands');
  await timeUntil(terminal, '0', `${REPORTED_SESSIONS.toLocaleString('en')} done`);
  await timeUntil(terminal, `${KEY.end}${KEY.enter}`, 'simulated/alpha');
  let isShown = false;
  const reported = timeUntil(terminal, '', 'Sections').then((ms) => {
    isShown = true;
    return ms;
  });
  await timeUntil(terminal, '4:', 'Commands');
  return { times: await typeInto(terminal, { keys: 160, isOver: () => isShown }), ms: await reported };
}

const service = await startService('streaming-service.ts');
const lab = new Workspace(service.env);
const reporting = new Workspace(service.env);
try {
  const sides = {
    [`Commit ${RELEASED}`]: { view: 'panes', program: buildCommit(lab, RELEASED) },
    Panes: { view: 'panes' },
    Rows: { view: 'rows' },
  };
  const rounds = Object.keys(sides).map(() => []);
  // The sides take turns, so that a busy moment falls on all of them.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, side] of Object.values(sides).entries())
      rounds[index].push(await using(await openStreamingLab(lab, side), echoAndShare));
  }
  const pooled = (own) => ({ times: own.flatMap(({ times }) => times), share: median(own.map(({ share }) => share)) });
  const released = pooled(rounds[0]);
  const describe = ({ times, share }) => {
    const echo = [0.5, 0.95].map((part) => ratio(percentile(times, part), percentile(released.times, part))).join(', ');
    const core = share === undefined ? '' : `; ${share.toFixed(1)}% of a core, ${ratio(share, released.share)}`;
    return `${spreadOf(times)}, ${echo}${core}`;
  };
  console.log(`Key to echo, 18 agents streaming; ratios are to commit ${RELEASED}`);
  for (const [index, name] of Object.keys(sides).entries())
    console.log(`  ${name}: ${describe(pooled(rounds[index]))}`);

  console.log(`  Ten groups of 20, on the thread: ${describe(await using(await openGroupLab(lab), echoAndShare))}`);

  const models = ['alpha', 'beta', 'gamma', 'delta', 'epsilon', 'zeta'].map((name) => `simulated/${name}`);
  const plan = { cycles: 10, text: () => LONG_ANSWER.slice(0, 1000) };
  new SimulatedStudy(reporting.dir, 'reported', runsOf(models, REPORTED_SESSIONS / models.length, plan));
  const during = await using(await openStreamingLab(reporting), echoDuringReport);
  console.log(
    `  During a ${(during.ms / 1000).toFixed(1)} s report on ${REPORTED_SESSIONS} sessions: ${describe(during)}`,
  );

  const plainInk = openTerminal(lab, [beside('peers/plain-ink.mjs')], { NODE_ENV: 'production' });
  console.log(`  Plain Ink: ${describe(await using(plainInk, echoAndShare))}`);

  const idle = await openWaitingLab(lab, ['lmstudio/asker']);
  // For the first minute, the inbox counts seconds.
  await sleep(62_000);
  console.log(`Idle, 18 agents waiting: ${(await using(idle, ({ pid }) => coreShare(pid))).toFixed(1)}% of a core`);
} finally {
  service.stop();
  lab.remove();
  reporting.remove();
}
