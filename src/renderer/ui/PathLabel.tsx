import { revealed } from '../../shared/escape.ts';
import { splitPath } from '../../shared/places.ts';
import './tree.css';

/** A file's name, and after it what there is room for of its folder or of its old path. */
export function PathLabel({ path, from }: { path: string; from?: string }) {
  const { name, folder } = splitPath(revealed(path));
  return (
    <span className="row grow path-label" title={revealed(from ? `${from} → ${path}` : path)}>
      <span className="truncate">{name}</span>
      <span className="truncate small faint">{from ? `from ${revealed(from)}` : folder}</span>
    </span>
  );
}
