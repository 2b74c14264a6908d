import type { HostProcesses, Process } from '../processes.ts';
import { fileArguments, grepArguments, readFiles, readHits, withoutGit } from '../ripgrep.ts';
import type { HostSearch } from '../search.ts';
import { perConnection, type SshLink } from './link.ts';
import { parseEntries } from './read.ts';
import { quote, words } from './script.ts';

/** The path of a ripgrep there that is new enough for our arguments. */
export async function findRipgrep(link: SshLink, processes: HostProcesses): Promise<string | undefined> {
  const { PATH = '' } = await processes.environment();
  const works = `"$found" --no-config --engine=auto ${withoutGit} --version >/dev/null`;
  const [found] = await link.query(`locate rg ${quote(PATH)} && ${works} && printf %s "$found"`);
  return found?.bytes.toString() || undefined;
}

export function sshSearch(link: SshLink, processes: HostProcesses): HostSearch {
  const ripgrep = perConnection(link, () => findRipgrep(link, processes));

  /** A search leaves nothing behind, so one that has exited need not be killed. */
  async function start(root: string, script: string, args: string[]): Promise<Process> {
    const process = await processes.spawn({ program: '/bin/sh', args: ['-c', script, 'sh', ...args], cwd: root });
    let exited = false;
    void process.exited.then(() => {
      exited = true;
    });
    return { ...process, kill: async () => (exited ? undefined : process.kill()) };
  }

  const withRipgrep = (root: string, args: string[]) =>
    start(root, `rg=$1; shift; [ -e .git ] || set -- ${withoutGit} "$@"; exec "$rg" "$@"`, args);

  return {
    warmUpSearch: ripgrep,
    async *findFiles(scope) {
      const rg = await ripgrep();
      if (rg) yield* readFiles(await withRipgrep(scope.root, [rg, ...fileArguments(scope)]), scope);
      else yield* (await import('./grep.ts')).findFiles(start, scope);
    },
    async *findLines(query) {
      const rg = await ripgrep();
      if (rg) yield* readHits(await withRipgrep(query.root, [rg, ...grepArguments(query)]), query);
      else yield* (await import('./grep.ts')).findLines(start, query);
    },
    async stamps(root, paths) {
      const [listing] = await link.query(`(cd ${quote(root)} && entries ${words(paths.map((path) => `./${path}`))})`);
      const entries = parseEntries(listing);
      return paths.map((path) => entries.get(path));
    },
  };
}
