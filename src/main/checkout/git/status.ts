export interface Status {
  /** Such as `main...origin/main [ahead 1]`. */
  branch: string;
  conflicts: string[];
  staged: string[];
  unstaged: string[];
  untracked: string[];
}

export const statusArguments = ['status', '--porcelain=v1', '--branch', '-z'];

const conflictKinds = new Map([
  ['UU', 'both modified'],
  ['AA', 'both added'],
  ['DD', 'both deleted'],
  ['AU', 'added by us'],
  ['UA', 'added by them'],
  ['DU', 'deleted by us'],
  ['UD', 'deleted by them'],
]);

/** Git names files from the top of the repository; `relative` turns that into a path from the project. */
export function parseStatus(printed: string, relative: (path: string) => string): Status {
  const status: Status = { branch: '', conflicts: [], staged: [], unstaged: [], untracked: [] };
  const records = printed.split('\0').values();
  for (const record of records) {
    const [code, rest] = [record.slice(0, 2), record.slice(3)];
    if (code === '##') status.branch = rest;
    if (code === '##' || !rest) continue;
    const path = relative(rest);
    const origin = /[RC]/.test(code) ? `${relative(records.next().value ?? '')} -> ` : '';
    const conflict = conflictKinds.get(code);
    if (conflict) status.conflicts.push(`${path} (${conflict})`);
    else if (code === '??') status.untracked.push(path);
    else {
      if (code[0] !== ' ') status.staged.push(`${code[0]} ${origin}${path}`);
      if (code[1] !== ' ') status.unstaged.push(`${code[1]} ${path}`);
    }
  }
  return status;
}

const listedFiles = 100;

export function section(title: string, lines: string[], listed = listedFiles): string[] {
  const more = lines.length > listed ? [`… and ${lines.length - listed} more`] : [];
  return lines.length > 0 ? [`${title}:`, ...[...lines.slice(0, listed), ...more].map((line) => `  ${line}`)] : [];
}

export function describeStatus({ branch, conflicts, staged, unstaged, untracked }: Status, listed?: number): string {
  const changes = [
    ...section('Conflicts', conflicts, listed),
    ...section('Staged', staged, listed),
    ...section('Not staged', unstaged, listed),
    ...section('Untracked', untracked, listed),
  ];
  return [`Branch: ${branch}`, ...(changes.length > 0 ? changes : ['The working tree is clean.'])].join('\n');
}
