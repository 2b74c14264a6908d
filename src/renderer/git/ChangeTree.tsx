import { Check, type LucideIcon, Minus, Plus, Undo2 } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import type { GitArea, GitFile, GitFiles } from '../../shared/git.ts';
import { openFile } from '../state/layout.ts';
import { IconButton } from '../ui/Button.tsx';
import type { Tone } from '../ui/Chip.tsx';
import { PathLabel } from '../ui/PathLabel.tsx';
import { Tree, type TreeRow } from '../ui/Tree.tsx';
import { discard, stage, unstage } from './actions.ts';

export interface Section extends GitFiles {
  title: string;
  of: GitArea | { against: string };
}

/** A section's heading has no `file`. */
export type ChangeRow = TreeRow & { section: Section; file?: GitFile };

const marks: Record<GitFile['kind'], [letter: string, Tone]> = {
  added: ['A', 'success'],
  untracked: ['U', 'success'],
  modified: ['M', 'warning'],
  renamed: ['R', 'accent'],
  deleted: ['D', 'danger'],
  conflict: ['!', 'danger'],
};

export function rowsOf(sections: Section[], collapsed: string[]): ChangeRow[] {
  return sections.flatMap((section) => {
    const { title, files, total } = section;
    const expanded = !collapsed.includes(title);
    const rows = (expanded ? files : []).map((file) => {
      const label = `${revealed(file.path)}, ${file.conflict ?? file.kind}`;
      return { id: `${title}/${file.path}`, label, level: 2, section, file };
    });
    return total > 0 ? [{ id: title, label: title, level: 1, expanded, section }, ...rows] : [];
  });
}

interface RowAction {
  key: ' ' | 'Delete';
  icon: LucideIcon;
  label: string;
  run(): unknown;
}

function actionsOf({ section: { of }, file }: ChangeRow): RowAction[] {
  const selection = file ? { paths: [file.path] } : { all: true as const };
  const what = file ? revealed(file.path) : 'all';
  if (of === 'staged') return [{ key: ' ', icon: Minus, label: `Unstage ${what}`, run: () => unstage(selection) }];
  if (of === 'conflicts' && file) {
    return [{ key: ' ', icon: Check, label: `Mark ${what} as resolved`, run: () => stage(selection) }];
  }
  if (of !== 'unstaged') return [];
  return [
    { key: 'Delete', icon: Undo2, label: `Discard ${what}`, run: () => discard(selection) },
    { key: ' ', icon: Plus, label: `Stage ${what}`, run: () => stage(selection) },
  ];
}

function RowContent({ row }: { row: ChangeRow }) {
  const { file, section } = row;
  const { title, files, total } = section;
  return (
    <>
      {file ? (
        <>
          <span className="git-mark toned" data-tone={marks[file.kind][1]} title={file.conflict ?? file.kind}>
            {marks[file.kind][0]}
          </span>
          <PathLabel {...file} />
        </>
      ) : (
        <span className="grow truncate small">
          <span className="git-heading">{title}</span>
          <span className="faint">{total > files.length ? `${files.length} of ${total}` : total}</span>
        </span>
      )}
      {actionsOf(row).map(({ key, icon, label, run }) => (
        <IconButton
          key={key}
          {...{ once: true, tabIndex: -1, icon, label, onClick: run }}
          className={key === 'Delete' ? 'git-discard' : undefined}
          shortcut={key === ' ' ? 'Space' : key}
          // The focus stays with the tree, as this row is about to go.
          onMouseDown={(event) => event.preventDefault()}
        />
      ))}
    </>
  );
}

interface ChangeTreeProps {
  rows: ChangeRow[];
  current?: ChangeRow;
  onMove(row: ChangeRow): void;
  onToggle(row: ChangeRow): void;
}

export function ChangeTree({ current, ...tree }: ChangeTreeProps) {
  const byKey = (key: RowAction['key']) => (row: ChangeRow) =>
    actionsOf(row)
      .find((action) => action.key === key)
      ?.run();
  return (
    <Tree
      {...{ ...tree, label: 'Changed files', current: current?.id, clickOpens: false }}
      keys={{ ' ': byKey(' '), Delete: byKey('Delete'), 'Mod+Backspace': byKey('Delete') }}
      onOpen={({ file }) => file && openFile(file.path)}
    >
      {(row) => <RowContent row={row} />}
    </Tree>
  );
}
