// Keeps groups apart when two studies that use the same group ids are imported into one.
import type { Header } from '../../session/events.js';
import { listGroups } from '../../stats/collections.js';
import type { DesignMetadata } from '../design-metadata.js';

interface AddedSession {
  header: Header;
  origin?: Pick<DesignMetadata, 'study'>;
}

/** Gives a group a new id where one of its members' places is taken. Members that come later can still join theirs. */
export function separateGroups(added: readonly AddedSession[], present: readonly Header[]): void {
  const toKey = (id: string, { group }: Header): string => JSON.stringify([id, group?.name]);
  const taken = new Set(present.flatMap((header) => (header.group ? toKey(header.group.id, header) : [])));
  const arrivals = added.filter(({ header }) => header.group);
  for (const members of listGroups(arrivals, ({ origin, header }) => [
    origin?.study.name,
    origin?.study.seed,
    header.group?.id,
  ])) {
    const own = members[0].header.group?.id ?? '';
    let id = own;
    for (let number = 2; members.some(({ header }) => taken.has(toKey(id, header))); number++) id = `${own}-${number}`;
    for (const member of members) {
      const { group } = member.header;
      if (group) member.header = { ...member.header, group: { ...group, id } };
      taken.add(toKey(id, member.header));
    }
  }
}
