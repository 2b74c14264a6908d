import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fuzzysort from 'fuzzysort';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { searchOf } from './search.ts';

const shown = 50;

const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The snapshots prepare themselves in the background, a few milliseconds at a time. */
function indexOf(paths: string[]) {
  return { paths, byName: fuzzysort.snapshot(paths, { key: nameOf }), byPath: fuzzysort.snapshot(paths) };
}

type Index = ReturnType<typeof indexOf>;

/** Finds files for the user, so unlike a model's search it includes those that hold secrets. */
class QuickOpen {
  private index?: Index;
  private listing?: Promise<Index>;

  constructor(private readonly checkout: Checkout) {}

  refresh(): Promise<Index> {
    this.listing ??= this.list().finally(() => {
      this.listing = undefined;
    });
    return this.listing;
  }

  /** Files whose name matches come before those that match only with their folders. */
  async find(typed: string): Promise<string[]> {
    const { paths, byName, byPath } = this.index ?? (await this.refresh());
    const query = typed.trim().replaceAll('\\', '/').replace(/^\.\//, '');
    if (!query) return paths.slice(0, shown);
    const named = query.includes('/') ? [] : fuzzysort.go(query, byName, { limit: shown, threshold: 0.3 });
    const others = named.length < shown ? fuzzysort.go(query, byPath, { limit: shown, threshold: 0 }) : [];
    const found = [...new Set([...named.map(({ obj }) => obj), ...others.map(({ target }) => target)])];
    // An ignored file is not in the list, but its whole path opens it, as does an absolute one.
    const exact = /[./]/.test(query) && !found.includes(query) ? await this.existing(query) : undefined;
    return [...new Set([...(exact ? [exact] : []), ...found])].slice(0, shown);
  }

  /** A program may print a path from one of the project's folders, or from where a container has mounted the project. */
  async locate(printed: string): Promise<string[]> {
    const exact = await this.existing(printed);
    if (exact) return [exact];
    const { paths } = await this.refresh();
    const given = posix.normalize(printed.replaceAll('\\', '/')).replace(/^(?:\.\.\/|\/)+/, '');
    const sameName = paths.filter((path) => nameOf(path).endsWith(nameOf(given)));
    // A link starts after the last space of its path.
    const longer = sameName.filter((path) =>
      ['/', ' '].some((before) => `${this.checkout.root}/${path}`.endsWith(before + given)),
    );
    const shorter = sameName.filter((path) => path.includes('/') && given.endsWith(`/${path}`));
    return (longer.length > 0 ? longer : shorter).slice(0, shown);
  }

  private async existing(path: string): Promise<string | undefined> {
    const file = await filesOf(this.checkout)
      .resolve(path)
      .catch(() => undefined);
    return file?.stat?.kind === 'file' ? file.path : undefined;
  }

  private async list(): Promise<Index> {
    const { results, leftOut } = await searchOf(this.checkout).glob({});
    const paths = [...results, ...[...leftOut.secret].sort()];
    if (!this.index || !isDeepStrictEqual(paths, this.index.paths)) this.index = indexOf(paths);
    return this.index;
  }
}

export const quickOpenOf = perCheckout((checkout) => new QuickOpen(checkout));
