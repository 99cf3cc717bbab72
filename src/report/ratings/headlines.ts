// What a rubric was asked for: who shows what, how well the evaluators agree, and whether ratings follow them or the history.

import { FLAWED_VERSIONS } from '../../annotate/rubrics.js';
import type { SessionGroup } from '../../document/blocks.js';
import { fixed } from '../../document/figures.js';
import { SHARES, type Units, unitsFor, valueText } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { discoveryOf } from '../../session/discoveries.js';
import type { Rubric } from '../../session/rubric.js';
import { alphaOf, completeCases } from '../../stats/agreement.js';
import type { Coefficient } from '../../stats/bootstrap.js';
import { type Group, groupBy, groupsOf, sortedNames, unique } from '../../stats/collections.js';
import { shareInterval } from '../../stats/estimate.js';
import { isPresent, sum, tally } from '../../stats/summary.js';
import { type Component, varianceComponents } from '../../stats/variance.js';
import { plural } from '../../text/format.js';
import { type Facet, YES } from '../facets.js';
import { byModel } from '../grouping.js';
import type { Contribution, Evidence } from '../section.js';
import { decided, type Panel } from './panel.js';
import { mainPanels, panelsOf, type RatedRubric } from './rated.js';
import { truthOf } from './truth.js';

type Headline = Omit<Claim, 'kind' | 'weight'>;

/** Krippendorff's limits for relying on a coding, and for drawing tentative conclusions from it. */
const [RELIABLE, TENTATIVE] = [0.8, 0.667];
const MOST_OPTIONS = 3;
const MANY_MISSING = 0.1;

const shareText = (sessions: readonly { hits: number; of: number }[]): string =>
  valueText(SHARES, sum(sessions.map(({ hits }) => hits)) / sum(sessions.map(({ of }) => of)), shareInterval(sessions));
const eachOf = (outcomes: readonly boolean[]): { hits: number; of: number }[] =>
  outcomes.map((hit) => ({ hits: Number(hit), of: 1 }));

function scoresBehind(panel: Panel, facet: Facet): SessionGroup[] {
  const shown = (score: number | null): string =>
    score === null ? '–' : (facet.classes?.[score] ?? fixed(score, Number.isInteger(score) ? 0 : 1));
  return byModel(panel.subjects).map(([label, subjects]) => ({
    label,
    sessions: subjects.map((subject) => ({
      id: subject.log.id,
      value: panel.scoresOf(facet, subject).map(shown).join(' '),
    })),
  }));
}

/** `panels` are a rubric's under each condition. */
function classesByModel(panels: Group<Panel>): Headline[] {
  const [first] = panels;
  const [facet] = first.facets;
  const classed = panels.flatMap((panel) =>
    panel.subjects.flatMap((subject) => {
      const consensus = panel.consensus(facet, subject);
      const name = typeof consensus === 'number' ? facet.classes?.[consensus] : consensus;
      return name ? { id: subject.log.id, model: subject.model, name, isTie: consensus === 'tie' } : [];
    }),
  );
  const models = sortedNames(classed.map(({ model }) => model)).map((model) => {
    const runs = classed.filter((each) => each.model === model);
    const counts = [...tally(runs.flatMap(({ name, isTie }) => (isTie ? [] : name)))];
    const [usual, hits = 0] = counts.find(([, count]) => 2 * count > runs.length) ?? [];
    return { model, runs, usual, hits };
  });
  const parts = groupsOf(models, ({ usual }) => usual)
    .sort(([a], [b]) => Number(a.usual === undefined) - Number(b.usual === undefined))
    .map((alike) => {
      const names = alike.map(
        ({ model, runs, usual, hits }) =>
          `${model} (${usual === undefined ? plural(runs.length, 'run') : `${hits}/${runs.length}`})`,
      );
      return `${alike[0].usual ?? 'no one class'} in ${names.join(', ')}`;
    });
  const over = panels.length > 1 ? `, over ${panels.length} conditions` : '';
  const headline = {
    text: `By ${first.name}, most of each model's runs showed: ${parts.join('; ')} (n = ${classed.length}${over}).`,
    table: first.title('sessions by class'),
    behind: models.map(({ model, runs }) => ({
      label: model,
      sessions: runs.map(({ id, name }) => ({ id, value: name })),
    })),
  };
  return classed.length > 0 ? [headline] : [];
}

function commonestOptions(panels: Group<Panel>): Headline[] {
  const [first] = panels;
  const options = first.facets
    .map((facet) => {
      const outcomes = panels.flatMap((panel) =>
        panel.subjects.flatMap((subject) => {
          const outcome = decided(panel.consensus(facet, subject));
          return outcome === null ? [] : { id: subject.log.id, shows: outcome === YES };
        }),
      );
      return {
        label: facet.option ?? '',
        outcomes,
        sessions: outcomes.filter(({ shows }) => shows).map(({ id }) => ({ id })),
      };
    })
    .filter(({ sessions }) => sessions.length > 0)
    .sort((a, b) => b.sessions.length / b.outcomes.length - a.sessions.length / a.outcomes.length)
    .slice(0, MOST_OPTIONS);
  const parts = options.map(
    ({ label, outcomes }) =>
      `${label} in ${shareText(eachOf(outcomes.map(({ shows }) => shows)))} of ${outcomes.length}`,
  );
  const headline = {
    text: `By ${first.name}, sessions most often showed: ${parts.join('; ')}.`,
    table: first.title('sessions that show each option'),
    behind: options.map(({ label, sessions }) => ({ label, sessions })),
  };
  return options.length > 0 ? [headline] : [];
}

function recognition(panel: Panel, where: string): Headline[] {
  const [facet] = panel.facets;
  const sessions = [...truthOf(panel, facet).scores].map(([subject, truth]) => {
    const given = panel.scoresOf(facet, subject).filter(isPresent);
    return { hits: given.filter((score) => score === truth).length, of: given.length };
  });
  const chance = SHARES.value(1 / panel.rubric.levels.length);
  const headline = {
    text: `Evaluators named the model that wrote a transcript in ${shareText(sessions)} of verdicts, where guessing gives ${chance} (n = ${sessions.length}${where}).`,
    table: panel.title('accuracy by class'),
    behind: scoresBehind(panel, facet),
  };
  return sessions.some(({ of }) => of > 0) ? [headline] : [];
}

const whereOf = ([first, other]: Group<Panel>): string => (other ? `, under ${first.condition}` : '');

/** Evaluators are compared within a condition. The first has the sentence, and this gives the others' figures. */
function elsewhere(
  [, ...others]: Group<Panel>,
  figureOf: (panel: Panel) => number | null | undefined,
  { value }: Units,
  what: string,
): string {
  const figures = others.map(figureOf).filter(isPresent);
  const range = unique([Math.min(...figures), Math.max(...figures)].map(value)).join(' to ');
  return figures.length > 0
    ? ` Under the other ${others.length > 1 ? `${others.length} conditions` : 'condition'}, ${what} is ${range}.`
    : '';
}

const alphaIn = (panel: Panel): Coefficient =>
  alphaOf(panel.scores(panel.facets[0]), panel.level, panel.levelsOf(panel.facets[0]));

function agreement(panels: Group<Panel>): Headline[] {
  const [panel] = panels;
  const [facet] = panel.facets;
  const { value, ci, n } = alphaIn(panel);
  if (value === null) return [];
  const how = value >= RELIABLE ? 'well' : value >= TENTATIVE ? 'tolerably' : 'poorly';
  const raters = completeCases(panel.scores(facet)).raters.length;
  const units = unitsFor([0.5]);
  const alpha = `${valueText(units, value, ci)}${ci ? '' : ', with no interval'}`;
  return [
    {
      text: `The ${raters} evaluators agreed ${how} on ${panel.name}: Krippendorff's alpha is ${alpha} (n = ${n}${whereOf(panels)}).${elsewhere(panels, (other) => alphaIn(other).value, units, 'it')}`,
      table: panel.title('agreement', facet),
      behind: scoresBehind(panel, facet),
    },
  ];
}

/** From each one's share of the variance. */
function whatRatingsFollow(evaluator: number, history: number): string {
  if (evaluator + history < 0.25) return 'neither the evaluator nor the history much';
  if (Math.abs(evaluator - history) < 0.1) return 'the evaluator about as much as the history';
  return evaluator > history ? 'the evaluator more than the history' : 'the history more than the evaluator';
}

/** The evaluator's, the model's and the run's, from the sessions that every evaluator rated. */
function sourcesIn(panel: Panel): { n: number; sources: (Component | undefined)[] } {
  const { raters, rows } = completeCases(panel.scores(panel.facets[0]));
  if (raters.length < 2 || rows.length < 2) return { n: 0, sources: [] };
  const models = [...groupBy(rows, ({ subject }) => panel.subjects[subject]?.model).values()];
  const components = varianceComponents(
    models.map((runs) => runs.map(({ ratings }) => ratings)),
    panel.range,
  );
  const sources = (['evaluator', 'model', 'run'] as const).map((wanted) =>
    components.find(({ source }) => source === wanted),
  );
  return { n: rows.length, sources };
}

function evaluatorOrHistory(panels: Group<Panel>): Headline[] {
  const [panel] = panels;
  const [facet] = panel.facets;
  const { n, sources } = sourcesIn(panel);
  const [evaluator, model, run] = sources;
  if (!isPresent(evaluator?.share)) return [];
  const history = (model?.share ?? 0) + (run?.share ?? 0);
  const isOpen = !evaluator.ci || (evaluator.ci[0] < history && history < evaluator.ci[1]);
  const follows = `${isOpen ? 'seemed to follow' : 'followed'} ${whatRatingsFollow(evaluator.share, history)}`;
  const part = (name: string, component?: Component): string[] =>
    isPresent(component?.share) ? [`${name} ${valueText(SHARES, component.share, component.ci)}`] : [];
  const parts = [...part('evaluator', evaluator), ...part("agent's model", model), ...part('run', run)];
  return [
    {
      text: `Ratings on ${panel.name} ${follows}. Shares of their variance: ${parts.join(', ')} (n = ${n}${whereOf(panels)}).${elsewhere(panels, (other) => sourcesIn(other).sources[0]?.share, SHARES, "the evaluator's share")}`,
      table: panel.title('sources of variance'),
      behind: scoresBehind(panel, facet),
    },
  ];
}

function headlinesOf(panels: Group<Panel>): Headline[] {
  const [first] = panels;
  if (first.rubric.aboutModels) return recognition(first, whereOf(panels));
  if (first.rubric.kind === 'multi') return commonestOptions(panels);
  if (first.rubric.kind === 'choice') return [...classesByModel(panels), ...agreement(panels)];
  return first.rubric.kind === 'scale' ? [...evaluatorOrHistory(panels), ...agreement(panels)] : [];
}

const sectionOf = ({ name }: Rubric): string => `ratings/${name}`;

/** Evaluators may fail or refuse on just those sessions that differ. */
function cautionsAbout(readings: RatedRubric): (Claim & { section: string })[] {
  const { rubric } = readings;
  const asked = panelsOf(readings).flatMap(({ verdicts }) => verdicts);
  const missing = asked.filter(({ verdict }) => verdict.missing);
  const about = { kind: 'warning', section: sectionOf(rubric), table: null, weight: WEIGHT.clear } as const;
  const flaw = asked.length > 0 && FLAWED_VERSIONS.get(rubric.hash);
  const sessions = unique(missing.map(({ subject }) => subject.log.id)).map((id) => ({ id }));
  const gaps = `${missing.length} of ${plural(asked.length, 'verdict')} on ${rubric.name} are missing, so its figures may not speak for all sessions.`;
  return [
    ...(flaw ? [{ ...about, text: flaw, behind: [] }] : []),
    ...(missing.length > MANY_MISSING * asked.length
      ? [{ ...about, text: gaps, behind: [{ label: 'with a missing verdict', sessions }] }]
      : []),
  ];
}

/** In a study that varies something, these come after its effects. */
export function ratingHeadlines({ rated }: Evidence): Contribution<object> {
  // Discovered behaviours are counted on held-out sessions, in a section of their own.
  const named = mainPanels(rated).filter(
    ({ rubric, subjects }) => !subjects.some(({ discoveries }) => discoveryOf(discoveries, rubric)),
  );
  const rubrics = groupsOf(named, ({ name, subjects }) => [name, subjects[0]?.scripted]);
  const claims = rubrics.flatMap((panels) =>
    headlinesOf(panels).map((headline, place) => ({
      ...headline,
      kind: 'descriptive' as const,
      section: sectionOf(panels[0].rubric),
      weight:
        (panels.length > 1 ? WEIGHT.aside : WEIGHT.headline) +
        (Number(panels[0].rubric.kind !== 'scale') + 2 - 2 * place) / 4,
    })),
  );
  return { sections: [], json: {}, claims: [...rated.flatMap(cautionsAbout), ...claims] };
}
