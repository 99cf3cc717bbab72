// Kappa, alpha and the ICCs.
import { computeAgreement, computeCronbachAlpha } from '../../../src/stats/agreement.js';
import { krippendorffAlpha } from '../../../src/stats/alpha.js';
import { listValues } from '../../../src/stats/bootstrap.js';
import { intraclassCorrelations } from '../../../src/stats/icc.js';
import { cohenKappa, fleissKappa } from '../../../src/stats/kappa.js';
import { many, onScale } from './draws.js';
import { covers, holds } from './simulate.js';

const each = (figures, right = covers()) => Object.fromEntries(figures.map((figure) => [figure, right]));

/** A rater gives the true class or else guesses by the classes' shares, so every figure's truth is `agreement`. */
const classes = (data, shares, raters, agreement, missing = 0) => ({
  data: `${raters} raters, ${data}, agreement ${agreement}`,
  trials: 300,
  figures: each([...(missing > 0 ? [] : [raters === 2 ? "Cohen's kappa" : "Fleiss' kappa"]), 'nominal alpha']),
  prepare:
    ({ among, chance }) =>
    (n) => {
      const table = many(n, () => among(shares)).map((truth) =>
        many(raters, () => (chance(missing) ? null : chance(Math.sqrt(agreement)) ? truth : among(shares))),
      );
      const found = computeAgreement(table, 'nominal', [...shares.keys()]);
      return {
        "Fleiss' kappa": holds(found.fleissKappa.ci, agreement),
        "Cohen's kappa": holds(found.cohenKappa.ci, agreement),
        'nominal alpha': holds(found.krippendorffAlpha.ci, agreement),
      };
    },
});

/** Each rater has a favourite class, which it gives with chance `leaning` whatever the session. */
const leaningRaters = (shares, raters, leaning) => {
  const [name, kappaOf, key] =
    raters === 2 ? ["Cohen's kappa", cohenKappa, 'cohenKappa'] : ["Fleiss' kappa", fleissKappa, 'fleissKappa'];
  return {
    data: `${raters} raters, each giving its favourite of ${shares.length} classes ${100 * leaning}% of the time`,
    trials: 300,
    figures: each([name, 'nominal alpha']),
    prepare({ among, chance }) {
      const subject = () => {
        const truth = among(shares);
        return many(raters, (rater) => (chance(leaning) ? rater % shares.length : chance(0.9) ? truth : among(shares)));
      };
      const large = many(20_000, subject);
      const [[kappa], [alpha]] = [kappaOf(large), krippendorffAlpha(large, 'nominal')].map(listValues);
      return (n) => {
        const found = computeAgreement(many(n, subject), 'nominal', [...shares.keys()]);
        return { [name]: holds(found[key].ci, kappa), 'nominal alpha': holds(found.krippendorffAlpha.ci, alpha) };
      };
    },
  };
};

const LEVELS = many(10, (index) => index + 1);

/** The raters' means span `apart`. The forms take turns, since their intervals on one table are nearly the same. */
function scale(data, { raters, centre, spread, apart = 1, noise = 1, level = 'ordinal', hasRubric = true }, figures) {
  return {
    data: `${raters} raters, ${data}`,
    trials: 240,
    figures: each(figures),
    prepare({ normal }) {
      const subject = () => {
        const felt = centre + spread * normal();
        return many(raters, (rater) => onScale(felt + apart * (rater / (raters - 1) - 0.5) + noise * normal()));
      };
      const large = many(20_000, subject);
      const [[alpha], iccs] = [krippendorffAlpha(large, level), intraclassCorrelations(large)].map(listValues);
      const forms = [0, 2, 3, 5];
      let studies = 0;
      return (n) => {
        const found = computeAgreement(many(n, subject), level, hasRubric ? LEVELS : undefined);
        const form = forms[studies++ % forms.length];
        return {
          [`${level} alpha`]: holds(found.krippendorffAlpha.ci, alpha),
          'ICC(1), ICC(3)': holds(found.icc[form].coefficient.ci, iccs[form]),
        };
      };
    },
  };
}

/** Every study has other raters, whose offsets have this SD. */
const drawnRaters = (raters, offset) => ({
  data: `${raters} raters, drawn with SD ${offset}`,
  trials: 240,
  figures: { 'ICC(2)': covers() },
  prepare({ normal }) {
    let studies = 0;
    return (n) => {
      const offsets = many(raters, () => offset * normal());
      const table = many(n, () => 1.5 * normal()).map((felt) => offsets.map((own) => felt + own + normal()));
      const [form, averaged] = studies++ % 2 === 0 ? [1, 1] : [4, raters];
      const { coefficient } = computeAgreement(table, 'interval', [-10, 10]).icc[form];
      const truth = 2.25 / (2.25 + (offset ** 2 + 1) / averaged);
      return { 'ICC(2)': holds(coefficient.ci, truth) };
    };
  },
});

/** n groups of five. A member is rated as the first of its group is with chance `alike`, and otherwise on its own. */
function inGroups(data, alike, level, drawPanel, figures) {
  return {
    data: `groups of five, ${100 * alike}% alike: ${data}`,
    trials: 240,
    figures: each(Object.keys(figures)),
    prepare: (draws) => (n) => {
      const subject = drawPanel(draws);
      const table = many(n, subject).flatMap((first) => many(5, () => (draws.chance(alike) ? first : subject())));
      const units = table.map((_, row) => Math.floor(row / 5));
      const found = computeAgreement(table, level, level === 'nominal' ? [0, 1, 2] : [-3, -1, 1, 3], units);
      return Object.fromEntries(Object.entries(figures).map(([name, check]) => [name, check(found)]));
    },
  };
}

const threeClasses =
  ({ among, chance }) =>
  () => {
    const truth = among([0.5, 0.3, 0.2]);
    return many(3, () => (chance(Math.sqrt(0.5)) ? truth : among([0.5, 0.3, 0.2])));
  };

/** Three raters, whose offsets have this SD. */
const normalRatings =
  (offset) =>
  ({ normal }) => {
    const offsets = many(3, () => offset * normal());
    return () => {
      const felt = 1.5 * normal();
      return offsets.map((own) => felt + own + normal());
    };
  };

/** Six items that are answered from 1 to 5, by n units of `size` sessions that answer alike. */
const questionnaire = (data, centre, size = 1) => ({
  data: `six items, ${data}`,
  trials: 240,
  figures: each(["Cronbach's alpha"]),
  prepare({ normal }) {
    const answer = (unit) => {
      const felt = centre + 0.8 * normal();
      const ratings = many(6, () => onScale(felt + 0.8 * normal(), 5));
      return many(size, () => ({ ratings, unit }));
    };
    const truth = listValues(intraclassCorrelations(many(20_000, () => answer()[0].ratings))).at(-1);
    const measure = (n) => computeCronbachAlpha(many(n, answer).flat(), LEVELS.slice(0, 5));
    return (n) => ({ "Cronbach's alpha": holds(measure(n).ci, truth) });
  },
});

const ICC = 'ICC(1), ICC(3)';

export const AGREEMENT = {
  title: 'Agreement',
  sizes: [10, 20, 60],
  quick: 10,
  scenarios: [
    classes('a class in 5%', [0.95, 0.05], 2, 0.8),
    classes('a class in 5%', [0.95, 0.05], 6, 0.3),
    classes('four classes', [0.4, 0.35, 0.2, 0.05], 2, 0.3),
    classes('four classes', [0.4, 0.35, 0.2, 0.05], 6, 0.8),
    classes('three classes in 5% each', [0.85, 0.05, 0.05, 0.05], 6, 0.3),
    classes('ten levels, one with 73%', [0.73, ...many(9, () => 0.03)], 2, 0.3),
    classes('a class in 10%, a fifth unrated', [0.9, 0.1], 4, 0.8, 0.2),
    leaningRaters([0.7, 0.3], 2, 0.6),
    leaningRaters([0.4, 0.35, 0.2, 0.05], 6, 0.7),
    scale('with means from 2.5 to 8', { raters: 3, centre: 5.25, spread: 0.7, apart: 5.5, noise: 0.5 }, [
      'ordinal alpha',
      ICC,
    ]),
    scale('with means of 3 and 7', { raters: 2, centre: 5, spread: 1, apart: 4, noise: 0.5 }, ['ordinal alpha', ICC]),
    scale('mid-scale, low agreement', { raters: 6, centre: 5.5, spread: 0.7 }, ['ordinal alpha', ICC]),
    scale('40% at the floor', { raters: 2, centre: 2, spread: 2 }, ['ordinal alpha', ICC]),
    scale('85% at the floor', { raters: 6, centre: -1, spread: 2 }, ['ordinal alpha', ICC]),
    scale('60% at the floor, no rubric', { raters: 3, centre: 1, spread: 2, level: 'interval', hasRubric: false }, [
      'interval alpha',
      ICC,
    ]),
    drawnRaters(2, 1),
    drawnRaters(6, 3),
    inGroups('three classes', 0.9, 'nominal', threeClasses, {
      "Fleiss' kappa": (found) => holds(found.fleissKappa.ci, 0.5),
    }),
    inGroups('a scale', 0.9, 'interval', normalRatings(0), {
      'interval alpha': (found) => holds(found.krippendorffAlpha.ci, 2.25 / 3.25),
      [ICC]: (found) => holds(found.icc[2].coefficient.ci, 2.25 / 3.25),
    }),
    inGroups('a scale, raters drawn with SD 0.5', 0.9, 'interval', normalRatings(0.5), {
      'ICC(2)': (found) => holds(found.icc[1].coefficient.ci, 2.25 / 3.5),
    }),
    questionnaire('mid-scale', 3),
    questionnaire('70% at the floor', 0.9),
    questionnaire('in groups of five', 3, 5),
  ],
};
