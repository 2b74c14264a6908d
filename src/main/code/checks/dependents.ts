import { posix } from 'node:path';
import { literal } from '../../../shared/escape.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { isWithin } from '../../host/paths.ts';
import type { FileState } from './file-state.ts';
import { type Folder, folderReader, packageJsonOf, upFrom } from './folders.ts';
import { isInWorkspace, isWorkspaceRoot, wholeTestScript } from './test-script.ts';

const prose = /\.(md|mdx|rst|txt|adoc)$|(^|\/)(LICENSE|CHANGELOG)[^/]*$/i;

function namesOf(folder: Folder): string[] {
  const toml = (['Cargo.toml', 'pyproject.toml'] as const).map(
    (manifest) => /^name\s*=\s*["']([^"']+)/m.exec(folder.manifest(manifest))?.[1],
  );
  const module = /^module\s+"?([^\s"]+)/m.exec(folder.manifest('go.mod'))?.[1];
  return [packageJsonOf(folder).name, module, ...toml].flatMap((name) => name || []);
}

/** How a manifest or an import refers to a package: by its name, or by a path to its folder. */
function referencesTo(folder: Folder): string[] {
  const byName = namesOf(folder).flatMap((name) => {
    const spelled = literal(name).replace(/[-_]/g, '[-_]');
    return [
      `["']${spelled}["'/<>=~\\[ ]`,
      `^\\s*(from |import |use |require )?${spelled}( v[0-9]| ?=| import |\\.|::|$)`,
    ];
  });
  if (folder.path === '.') return byName;
  return [...byName, `[./]/([^"' ]*/)?${literal(posix.basename(folder.path))}(["'/ ]|$)`];
}

/**
 * The packages whose tests a change to these files may break, beyond the files' own: those that refer to a changed
 * package, directly or through others, and the members of a workspace whose shared files changed.
 */
export async function dependentsOf(
  checkout: Checkout,
  paths: string[],
  state: FileState,
  signal: AbortSignal,
): Promise<Folder[]> {
  const reader = folderReader(checkout);
  const packages = await reader.packagesUnder('.', [...state.keys()]);
  if (packages.every(({ path }) => path === '.')) return [];
  const ownerOf = (path: string) =>
    packages.filter((each) => isWithin(path, each.path)).sort((a, b) => upFrom(b).length - upFrom(a).length)[0];

  const owners = paths.filter((path) => !prose.test(path)).map(ownerOf);
  const changed = new Set(owners.filter((owner) => owner !== undefined));
  const isShared = (member: Folder) =>
    owners.some((owner) => !owner || (isWorkspaceRoot(owner) && isWithin(member.path, owner.path)));
  const workspaces = [...changed].flatMap((folder) => upFrom(folder).filter(isWorkspaceRoot));
  const found = new Set([...changed, ...packages.filter(isShared)]);

  for (let wave = [...found]; wave.length > 0 && found.size < packages.length; ) {
    const pattern = wave.flatMap(referencesTo).join('|');
    const query = { root: checkout.root, path: '.', skip: ['node_modules', '.git'], pattern, firstOnly: true, signal };
    const next: Folder[] = [];
    for await (const hits of pattern ? checkout.host.findLines(query) : []) {
      for (const { path } of hits) {
        const owner = prose.test(path) || /lock|\.sum$/.test(posix.basename(path)) ? undefined : ownerOf(path);
        if (!owner || found.has(owner)) continue;
        // An example inside a package names it too, and is no part of the project's tests.
        const isExample = !isInWorkspace(owner) && wave.some((folder) => isWithin(owner.path, folder.path));
        if (isExample) continue;
        found.add(owner);
        if (!isWorkspaceRoot(owner)) next.push(owner);
      }
    }
    wave = next;
  }
  const hasNoTests = (folder: Folder) =>
    isWorkspaceRoot(folder) && !wholeTestScript(folder) && !folder.manifest('Cargo.toml');
  return [...new Set([...found, ...workspaces])].filter((folder) => !changed.has(folder) && !hasNoTests(folder));
}
