// Adds up what one run in every cell of a pilot took, in money or in sessions.
import { sessionCost } from '../../../session/session.js';
import { groupBy, listGroups, unique } from '../../../stats/collections.js';
import { isPresent, mean, sum } from '../../../stats/summary.js';
import { countCoveredCycles } from '../measures/metrics.js';
import type { Sample } from '../observations/table.js';
import type { ReportSession } from '../selection/selection.js';

/** Every member of a run, with the verdicts that the measure needs. */
export function priceRun(measured: readonly ReportSession[], { measure }: Sample): number | null {
  const needed = measured.flatMap(({ verdicts }) => verdicts.filter(({ rubric }) => rubric === measure.rubric?.name));
  const costs = [
    ...(measured[0]?.members ?? []).map(({ session }) => sessionCost(session)),
    ...needed.flatMap(({ answers }) => answers.map(({ cost }) => cost)),
  ];
  return costs.every(isPresent) ? sum(costs) : null;
}

/** Adds up `read` over one run in every cell. A cell that the pilot lacks is taken to be like that model's others. */
export function sumRound(
  sample: Sample,
  conditions: number,
  read: (run: readonly ReportSession[]) => number | null,
): number | null {
  const whole = sample.design.subjects.filter(
    (subject) => countCoveredCycles(subject) >= (sample.isWhole ? 1 : sample.cycles),
  );
  const models = unique(sample.observations.map(({ runModel }) => runModel)).map((model) => {
    const runs = groupBy(
      whole.filter(({ runModel }) => runModel === model),
      ({ run }) => run,
    );
    const cells = listGroups(runs.values(), ([{ condition }]) => condition).map((own) => own.map(read));
    const means = cells.map((values) => (values.every(isPresent) ? mean(values) : null));
    return means.every(isPresent) ? mean(means) : null;
  });
  return models.every(isPresent) ? conditions * sum(models) : null;
}
