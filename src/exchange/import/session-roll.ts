// Gives each new session of an import a free name and the next run number of its model and condition.

import type { Header } from '../../session/events.js';
import { describeItem } from '../../session/stimulus.js';
import { BANK_FILE } from '../../store/record-files.js';
import { runLetter } from '../../study/planning/session-names.js';
import { NAME } from '../../study/planning/study-file.js';
import { hash } from './imported-session.js';
import type { IncomingLog } from './same-run.js';
import type { ImportedHeader } from './stored-header.js';

const UNLIKE =
  'reports will pool it with sessions that had a different prompt or settings; use --condition to keep them apart';

const setupKey = ({ protocol, prompt, model: { id: _id, price: _price, ...sampling }, settings }: Header): string =>
  hash([
    protocol,
    prompt,
    Object.entries(sampling)
      .filter(([, value]) => value !== undefined)
      .sort(),
    settings.operator,
    settings.partner?.model.id,
  ]);
const getArm = ({ model, condition, group }: Header): string => JSON.stringify([model.id, condition, group?.name]);

export class SessionRoll {
  private readonly takenNames: Set<string>;
  private readonly latestInArm: Map<string, Header>;

  /** `taken` is every name in the study's folder. */
  constructor(present: readonly Header[], taken: readonly string[]) {
    // Some file systems ignore letter case.
    this.takenNames = new Set(
      [...taken, 'rubrics', 'study.json', BANK_FILE, 'notebook.json'].map((name) => name.toLowerCase()),
    );
    this.latestInArm = new Map(present.toSorted((a, b) => a.run - b.run).map((header) => [getArm(header), header]));
  }

  /** `warning` is set if the session differs from those that it will be pooled with. */
  enrol(log: IncomingLog): { name: string; header: ImportedHeader; warning?: string } {
    // The letter also keeps a name from being an ordinary word, which blinding would mask in every transcript.
    let name = log.ownName ?? '';
    for (let letter = log.epoch; !NAME.test(name) || this.takenNames.has(name.toLowerCase()); letter++) {
      name = `${log.stem}-${runLetter(letter)}`;
    }
    const before = this.latestInArm.get(getArm(log.header));
    const header = log.origin ? log.header : { ...log.header, run: (before?.run ?? 0) + 1 };
    const isUnlike = before && describeItem(before) === describeItem(header) && setupKey(before) !== setupKey(header);
    this.latestInArm.set(getArm(header), header);
    this.takenNames.add(name.toLowerCase());
    return { name, header, warning: isUnlike ? UNLIKE : undefined };
  }
}
