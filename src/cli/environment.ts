import { statSync } from 'node:fs';
import { parse } from 'dotenv';
import { combineEnvironments } from '../models/environment.js';
import type { Environment } from '../models/model.js';
import { readUserFile } from '../store/user-file.js';

/** `./.env`, under whatever the real environment sets. It never enters `process.env`, where an SDK or an editor would see it. */
export function loadEnvironment(): Environment {
  const saved = statSync('.env', { throwIfNoEntry: false })?.isFile() ? parse(readUserFile('.env')) : {};
  return combineEnvironments(process.env, saved);
}
