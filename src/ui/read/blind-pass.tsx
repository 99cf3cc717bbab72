// Blind labelling. It shows sessions in random order, with exactly the text that an observing evaluator receives.

import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { type BlindCycle, blindCycles } from '../../annotate/blind-transcript.js';
import { studyMask } from '../../annotate/mask.js';
import { asEvaluated } from '../../models/hidden-remarks.js';
import type { Rubric, Value } from '../../session/rubric.js';
import { finishedCycles } from '../../session/session.js';
import { SPEAKERS } from '../../session/transcript.js';
import type { Study } from '../../store/study.js';
import { plural } from '../../text/format.js';
import { getErrorMessage } from '../../text/input-error.js';
import { blank, clip, type Row } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import { frame, innerWidth, rule } from '../paint/frame.js';
import { markdownRows } from '../paint/markdown.js';
import { proseRows } from '../paint/prose.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { type BlindLabel, BlindResult } from '../rate/blind-result.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { chooseValue } from '../widgets/choose-label.js';
import { createScrollHandlers } from '../widgets/use-scrolling.js';
import type { ViewProps } from './views.js';

const MOST_QUESTION_ROWS = 3;
/** Tool calls and results are shown verbatim, because Markdown rendering would remove their punctuation. */
const VERBATIM: readonly string[] = [SPEAKERS.caller.observed, SPEAKERS.tool.observed];

function blindCycleRows({ number, passages }: BlindCycle, width: number): Row[] {
  const rows = passages.flatMap(({ heading, text }) => [
    clip([[heading, theme.accent]], width),
    ...(VERBATIM.includes(heading) ? proseRows : markdownRows)(text, width, { gutter: '│ ' }),
  ]);
  return [rule(`cycle ${number}`, width), ...rows, blank(width)];
}

/** How many more labels would help. It names no session or verdict, so the pass stays blind. */
function useAdvice(study: Study, rubric: Rubric, saves: number): string {
  const lab = useLab();
  const [advice, setAdvice] = useState({ text: '', saves: -1 });
  useEffect(() => {
    import('../../report/compute/ratings/corrected.js')
      .then(({ labelAdvice }) => labelAdvice(study, rubric))
      .then(
        (text) => setAdvice((shown) => (shown.saves > saves ? shown : { text, saves })),
        (error: unknown) => lab.complain(error),
      );
  }, [lab, study, rubric, saves]);
  return advice.text;
}

type BlindPassProps = Pick<ViewProps<'blind'>, 'opened' | 'logs' | 'rubric' | 'back'>;

interface BlindSessionProps extends BlindPassProps {
  index: number;
  advice: string;
  onLabel(value: Value): Promise<void>;
  skip(): void;
}

function BlindSession({ opened, logs, index, rubric, advice, onLabel, skip, back }: BlindSessionProps): ReactNode {
  const lab = useLab();
  const log = logs[index];
  const { cycles, scroller } = useMemo(
    () => ({
      cycles: log
        ? blindCycles(
            asEvaluated(opened.study.record, log.session),
            finishedCycles(log.session),
            studyMask(opened.study),
          )
        : [],
      scroller: new Scroller(),
    }),
    [opened, log],
  );

  const label = async (): Promise<void> => {
    const value = await chooseValue(lab, rubric, `Your label for session ${index + 1}`);
    if (value !== undefined) await onLabel(value);
  };
  useKeys('blind', {
    label,
    nextCycle: () => scroller.to(scroller.block + 1),
    previousCycle: () => scroller.to(Math.max(0, scroller.block - 1)),
    skip,
    back,
  });
  useKeys('scrolling', createScrollHandlers(scroller));

  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const question = proseRows(rubric.question, inner).slice(0, height > 14 ? MOST_QUESTION_ROWS : 1);
    if (advice && height > 14) question.push(clip([[advice, theme.faint]], inner));
    const bodyHeight = height - question.length - 3;
    const rowsOf = (block: number): Row[] => blindCycleRows(cycles[block] as BlindCycle, inner);
    const sections = [
      { rows: question, height: question.length },
      {
        divider: {},
        rows: scroller.window({ count: cycles.length, renderRows: rowsOf }, bodyHeight),
        height: bodyHeight,
      },
    ];
    const top = {
      left: [[`Blind · session ${index + 1} of ${logs.length}`, theme.strong] as const],
      right: [[rubric.name, theme.accent] as const],
    };
    const bottom = {
      left: [[plural(cycles.length, 'cycle'), theme.faint] as const],
      right: [[scroller.hint, theme.faint] as const],
    };
    return frame({ top, bottom }, sections, width);
  };
  return <Canvas paint={paint} />;
}

/** Ends by showing the results, unless no session was labelled. */
export function BlindPass(props: BlindPassProps): ReactNode {
  const { opened, logs, rubric, back } = props;
  const [index, setIndex] = useState(0);
  const [labels, setLabels] = useState<BlindLabel[]>([]);
  const [saves, setSaves] = useState(0);
  const advice = useAdvice(opened.study, rubric, saves);
  const log = logs[index];
  if (!log) return <BlindResult {...props} labels={labels} advice={advice} />;

  const goTo = (next: number): void => (next >= logs.length && labels.length === 0 ? back() : setIndex(next));
  const label = async (value: Value): Promise<void> => {
    const cycle = finishedCycles(log.session);
    const saved = opened.rating.label(rubric, { session: log.name, cycle, value, blind: true });
    setLabels((given) => [...given, { log, value }]);
    setIndex(index + 1);
    await saved.catch((error: unknown) => {
      setLabels((given) => given.filter((each) => each.log !== log));
      throw new Error(`The label for session ${index + 1} was not saved. ${getErrorMessage(error)}`);
    });
    setSaves((count) => count + 1);
  };
  return (
    <BlindSession
      {...props}
      index={index}
      advice={advice}
      onLabel={label}
      skip={() => goTo(index + 1)}
      back={() => goTo(logs.length)}
    />
  );
}
