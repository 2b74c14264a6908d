import { posix } from 'node:path';
import { expandTilde } from '../../config/paths.ts';
import { capture } from '../../host/processes.ts';
import { shortHash } from '../../store/hash.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { placeFile } from '../shell/sandbox/private-folders.ts';

/** The sections of git's settings that shape local work. Those for remotes and credentials are left out. */
const localSections =
  /^(?:user|author|committer|core|init|add|commit|merge|rebase|stash|checkout|branch|tag|diff|log|status|format|pretty|apply|index|feature|rerere|filter|alias|advice|gpg|safe)\./;
const namesPath = /^(?:core\.(?:excludesfile|attributesfile|hookspath)|commit\.template)$/;

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

interface Setting {
  key: string;
  value: string;
}

function lineOf({ key, value }: Setting): string {
  const [, section, subsection, name] = /^([^.]*)(?:\.(.*))?\.([^.]*)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}] ${name} = ${quoted(value)}\n`;
}

/** Packing would rewrite files that a card cannot show. */
const noHousekeeping = ['gc.auto', 'maintenance.auto'].map((key) => ({ key, value: '0' }));

/** The user's own git settings as they apply in this project, with their includes and without credentials. */
class GitSettings {
  private known?: { sources: string[]; stamp: string; settings: Setting[] };

  constructor(private readonly checkout: Checkout) {}

  /** `file` has them, and `named` are the files that they refer to. Git is asked only after a change. */
  async get(): Promise<{ file: string; named: string[] }> {
    const { host } = this.checkout;
    const { home } = host.machine;
    const env = await host.environment();
    const folder = `${env.XDG_CONFIG_HOME || `${home}/.config`}/git`;
    if (!this.known || this.known.stamp !== (await this.stampOf(this.known.sources))) {
      const { settings, origins } = await this.list();
      const sources = [...new Set([`${home}/.gitconfig`, `${folder}/config`, ...origins])];
      this.known = { sources, stamp: await this.stampOf(sources), settings };
    }
    const { settings } = this.known;
    const text = [...settings, ...noHousekeeping].map(lineOf).join('');
    const named = settings.flatMap(({ key, value }) => (namesPath.test(key) ? expandTilde(value, () => home) : []));
    return {
      file: await placeFile(host, `gitconfig-${shortHash(text, 12)}`, text),
      named: [`${folder}/ignore`, `${folder}/attributes`, ...named.filter(posix.isAbsolute)],
    };
  }

  private async stampOf(paths: string[]): Promise<string> {
    const reads = await this.checkout.host.read(paths.map((path) => ({ path, length: 0 })));
    return reads.map(({ stat }) => stat?.ctimeMs).join();
  }

  private async list(): Promise<{ settings: Setting[]; origins: string[] }> {
    const { host, root } = this.checkout;
    const args = ['-C', root, 'config', '--list', '--show-scope', '--show-origin', '-z'];
    const listed = await host.spawn({ program: 'git', args, cwd: host.machine.home }).then(
      async (git) => (await capture(git, AbortSignal.timeout(10_000))).stdout,
      () => '',
    );
    const rows = [...listed.matchAll(/([^\0]*)\0([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)];
    return {
      origins: rows.map(([, , origin = '']) => posix.resolve(root, origin.replace(/^file:/, ''))),
      settings: rows.flatMap(([, scope, , key = '', value = 'true']) =>
        scope === 'global' && localSections.test(key) ? { key, value } : [],
      ),
    };
  }
}

export const gitSettingsOf = perCheckout((checkout) => new GitSettings(checkout));
