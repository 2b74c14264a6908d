import { create } from 'zustand';
import type { Place } from '../../shared/places.ts';
import { focusPane } from '../frame/pane-focus.ts';
import { openFile, useLayout } from '../state/layout.ts';

const keptPlaces = 50;

interface Visits {
  /** Where the user was before, the latest last. */
  back: Place[];
  /** Where the cursor is in the open file. */
  cursor?: { line: number; column: number };
  /** A narrow pane shows the tree instead of the open file. */
  browsing?: boolean;
}

export const useVisits = create<Visits>(() => ({ back: [] }));

useLayout.subscribe(({ file }, { file: left }) => {
  if (file === left) return;
  const { back, cursor } = useVisits.getState();
  const visited = left && !left.printed ? [...back, { ...left, ...cursor }].slice(-keptPlaces) : back;
  const sameFile = file?.path === left?.path;
  useVisits.setState({ back: file ? visited : [], cursor: sameFile ? cursor : undefined, browsing: false });
});

export function browseFiles() {
  useVisits.setState({ browsing: true });
  focusPane('files');
}

export function goBack() {
  const { back } = useVisits.getState();
  const place = back.at(-1);
  if (!place) return;
  openFile(place.path, place.line, place.column);
  useVisits.setState({ back: back.slice(0, -1) });
}

/** Shows the same file under its real path, which is no new visit. */
export function renameOpenFile(path: string) {
  const { back } = useVisits.getState();
  useLayout.setState(({ file }) => ({ file: { ...file, path } }));
  useVisits.setState({ back });
}
