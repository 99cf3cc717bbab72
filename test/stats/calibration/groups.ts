// Every interval and test that a report or `agree` can print. `quick` is the one size that the tests simulate.
import { AGREEMENT } from './agreement.js';
import { CONTRASTS } from './contrasts.js';
import { EVALUATORS } from './evaluators.js';
import { MEANS } from './means.js';
import { PLACEBO } from './placebo.js';

export const GROUPS = [MEANS, CONTRASTS, PLACEBO, EVALUATORS, AGREEMENT];
