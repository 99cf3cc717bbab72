// The columns that say where a session belongs in its study's design: factor levels, group and stimulus.
import type { ReportSession } from '../../report/compute/selection/selection.js';
import { type Column, columnNamer, levelColumns, listBankColumns } from '../../report/render/formats/tidy.js';

function listGroupColumns(subjects: readonly ReportSession[], nameFor: ReturnType<typeof columnNamer>): Column[] {
  if (!subjects.some(({ log }) => log.session.header.group)) return [];
  const column = (name: string, meaning: string, field: 'id' | 'name' | 'role' | 'measured'): Column => ({
    name: nameFor('design', name),
    meaning,
    getValue: ({ log }) => log.session.header.group?.[field] ?? null,
  });
  return [
    column('group', 'the id of its group', 'id'),
    column('member', 'its name in the group', 'name'),
    column('role', 'its role in the group', 'role'),
    column('measured', 'whether it counts in the figures', 'measured'),
  ];
}

/**
 * Columns for a session's factor levels, its place in a group, and its stimulus. They avoid the names in `reserved`.
 */
export function listDesignColumns(subjects: readonly ReportSession[], reserved: readonly string[]): Column[] {
  const nameFor = columnNamer(reserved);
  return [levelColumns, listGroupColumns, listBankColumns].flatMap((list) => list(subjects, nameFor));
}
