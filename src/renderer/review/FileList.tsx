import { FileMinus, FilePen, FilePlus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type UIEvent, useState } from 'react';
import type { FileDiff } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import { fileAction } from '../../shared/wording.ts';
import { DiffStat } from '../ui/InlineDiff.tsx';
import { pressed } from '../ui/keys.ts';

type Listed = Omit<FileDiff, 'hunks'>;

const icons = { Move: FilePen, Create: FilePlus, Delete: FileMinus, Edit: FilePen };

interface FileListProps<File> {
  files: File[];
  chosen: File;
  onChoose(path: string): void;
  /** What is shown at the end of a file's row. */
  children(file: File): ReactNode;
}

const scrollIntoView = (row: HTMLElement | null) => void row?.scrollIntoView({ block: 'nearest' });

/** Rows are added this many at a time, as the user scrolls or steps down. */
const batch = 200;

export function FileList<File extends Listed>({ files, chosen, onChoose, children }: FileListProps<File>) {
  const [drawn, setDrawn] = useState(batch);
  const shown = files.slice(0, Math.max(drawn, files.indexOf(chosen) + 2));
  function onScroll({ currentTarget: list }: UIEvent<HTMLElement>) {
    if (list.scrollHeight - list.scrollTop < 3 * list.clientHeight) setDrawn(shown.length + batch);
  }
  function onArrow(event: KeyboardEvent<HTMLElement>, index: number) {
    const to = index + Number(pressed(event, 'ArrowDown')) - Number(pressed(event, 'ArrowUp'));
    const file = files[to];
    if (to === index || !file) return;
    event.preventDefault();
    onChoose(file.path);
    event.currentTarget.closest('ul')?.children[to]?.querySelector('button')?.focus();
  }
  return (
    <ul className="file-list" aria-label="Files" onScroll={onScroll}>
      {shown.map((file, index) => {
        const { verb, subject } = fileAction(file);
        const Icon = icons[verb];
        const current = file === chosen;
        return (
          <li key={file.path} ref={current ? scrollIntoView : undefined} className="list-row" aria-current={current}>
            <button
              type="button"
              className="row grow"
              title={subject}
              tabIndex={current ? 0 : -1}
              onClick={() => onChoose(file.path)}
              onKeyDown={(event) => onArrow(event, index)}
            >
              <Icon className="faint" role="img" aria-label={verb} />
              <span className="truncate mono">{revealed(subject)}</span>
              <DiffStat {...file} />
            </button>
            {children(file)}
          </li>
        );
      })}
    </ul>
  );
}
