import picomatch from 'picomatch';

export interface Glob {
  matches(path: string): boolean;
  /** What every matching file's name looks like, where that is simple enough to hand to a host. */
  name?: string;
  /** The segments before the first wildcard. If they name a folder, the search can start there. */
  folder?: string;
}

const maxVariants = 256;

/**
 * Routers and templates name folders `(shop)`, `[user-id]` or `{{name}}`. So each segment is read as a pattern,
 * with its brackets as plain characters, and with its braces too.
 */
function variantsOf(pattern: string): string[] {
  let all: string[][] = [[]];
  for (const segment of pattern.split('/')) {
    const plain = [/(?<!\\)[()[\]+@!|]/g, /(?<!\\)[()[\]+@!|{}]/g].map((marks) => segment.replace(marks, '\\$&'));
    const forms = [...new Set([...plain, segment])];
    all = all.flatMap((start) => forms.map((form) => [...start, form])).slice(0, maxVariants);
  }
  return all.map((segments) => segments.join('/'));
}

/**
 * A glob without a slash matches a name at any depth. One with a slash is tried from the folder
 * that is searched and from the project's root, as people write both. A leading `!` excludes.
 */
export function compileGlob(given: string, folder: string, root: string): Glob {
  const glob = given.startsWith(`${root}/`) ? given.slice(root.length) : given;
  if (/^(\.\.|~)\//.test(glob)) throw new Error(`${glob} is outside the project. Only paths inside it can be used.`);
  const excludes = /^!(?!\()/.test(glob);
  const pattern = (excludes ? glob.slice(1) : glob).replace(/^\.?\//, '').replace(/\/$/, '/**');
  const test = picomatch(variantsOf(glob.includes('/') ? pattern : `**/${pattern}`), { dot: true, windows: false });
  const fromFolder = (path: string) => folder !== '.' && path !== folder && test(path.slice(folder.length + 1));
  const matches = (path: string) => (test(path) || fromFolder(path)) !== excludes;
  if (excludes) return { matches };
  const name = /(?:^|\/)(\*?[\w.-]+\*?)$/.exec(pattern)?.[1];
  return { matches, name, folder: /^(?:[^*?{[(\\/]+\/)+/.exec(pattern)?.[0].slice(0, -1) };
}
