import { posix } from 'node:path';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { encodingOf } from '../../checkout/files/encoding.ts';
import { compileGlob } from '../../checkout/files/globs.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { isWithin } from '../../host/paths.ts';
import type { Hit, LineQuery, SearchScope } from '../../host/search.ts';
import { dependencyFolders, GeneratedFolders } from './generated-folders.ts';
import { inBatches } from './sources.ts';
import { trackedButIgnoredOf } from './tracked.ts';

export interface SearchOptions {
  /** A file or folder as `filesOf(checkout).resolve` gave it. The whole project by default. */
  path?: string;
  glob?: string;
  /** The search ends once it has found more than this. */
  limit?: number;
  /** When nothing is found, look briefly at ignored and binary files too, to fill `leftOut.ignored`. */
  explainEmpty?: boolean;
  signal?: AbortSignal;
}

export interface LeftOut {
  /** Build folders that had results, but that git does not track. */
  generated: Set<string>;
  /** Secret files whose name matched. Whether their content matches is never revealed. */
  secret: Set<string>;
  /** Ignored or binary files that match. `unknown` if there was no time to find out. */
  ignored?: string[] | 'unknown';
  /** Files that are not UTF-8 and could not be searched in their own encoding. */
  undecoded?: string[] | 'unknown';
  /** Some file or folder could not be opened. */
  unreadable?: boolean;
}

export interface SearchResults<Result> {
  /** In order of path. */
  results: Result[];
  /** False when the search ended at its limit. */
  complete: boolean;
  leftOut: LeftOut;
}

type Find<Result> = (scope: SearchScope) => AsyncIterable<Result[]>;
type LineOptions = Pick<LineQuery, 'firstOnly' | 'context'>;

const explainSeconds = 1;
const filesPerRun = 200;
const mostDecoded = 2000;
const beyondAscii = /[^\0-\x7f]|\\[upP]|\\x[{89a-f]/i;
/** A byte that is out of place in UTF-8. Any text in another encoding soon has one. */
const notUtf8 = String.raw`(?-u)(?:^|[\x00-\x7f])[\x80-\xbf]|[\xc2-\xf4](?:[^\x80-\xbf]|$)|[\xc0\xc1\xf5-\xff]`;

const nothingLeftOut = (): LeftOut => ({ generated: new Set(), secret: new Set() });

/** Text and file search. Secret and generated files are left out, and ignored ones unless git tracks them. */
class Search {
  constructor(private readonly checkout: Checkout) {}

  /** Every path of the project. */
  async files(): Promise<string[]> {
    return (await this.glob({})).results;
  }

  /** The same paths, unsorted and as they are found. */
  walk(options: SearchOptions): AsyncIterable<string[]> {
    return this.filtered(options, this.findFiles, nothingLeftOut());
  }

  glob(options: SearchOptions): Promise<SearchResults<string>> {
    return this.collect(options, this.findFiles);
  }

  async grep(pattern: string, options: SearchOptions & LineOptions = {}): Promise<SearchResults<Hit>> {
    const { firstOnly, context, limit = Number.POSITIVE_INFINITY } = options;
    const query = { pattern, firstOnly, context };
    const [found, otherEncoding] = await Promise.all([
      this.collect(options, this.findLines(query)),
      beyondAscii.test(pattern) ? this.filesNotInUtf8(options) : ([] as string[]),
    ]);
    const garbled = found.results.filter(({ text }) => text.includes('\uFFFD')).map(pathOf);
    const files = [...new Set([...(otherEncoding ?? []), ...garbled])];
    if (!otherEncoding) return { ...found, leftOut: { ...found.leftOut, undecoded: 'unknown' } };
    if (files.length === 0) return found;
    const { hits, searched, undecoded } = await this.grepDecoded(files, query, options.signal);
    const results = [...found.results.filter(({ path }) => !searched.has(path)), ...hits];
    const leftOut = { ...found.leftOut, undecoded: undecoded.filter((path) => otherEncoding.includes(path)) };
    const all = upTo(limit, results);
    return { results: all.results, complete: found.complete && all.complete, leftOut };
  }

  private readonly findFiles: Find<string> = (scope) => this.checkout.host.findFiles(scope);

  private findLines(query: Omit<LineQuery, keyof SearchScope>): Find<Hit> {
    return (scope) => this.checkout.host.findLines({ ...scope, ...query });
  }

  private async filesNotInUtf8({ path, glob, signal }: SearchOptions): Promise<string[] | undefined> {
    const found = this.collect({ path, glob, signal }, this.findLines({ pattern: notUtf8, firstOnly: true }));
    // BusyBox's grep cannot look for a byte.
    return found.then(({ results }) => results.map(pathOf)).catch(() => undefined);
  }

  /** Searches each file in the encoding that `read_file` reads it in. */
  private async grepDecoded(files: string[], query: LineOptions & { pattern: string }, signal?: AbortSignal) {
    const { host, root } = this.checkout;
    const hits: Hit[] = [];
    const searched = new Set<string>();
    for (const batch of inBatches(files.slice(0, mostDecoded), filesPerRun)) {
      const heads = await host.read(batch.map((file) => ({ path: posix.join(root, file), length: 2 ** 18 })));
      const encodings = heads.map(({ bytes }) => bytes && encodingOf(bytes).name);
      for (const encoding of new Set(encodings)) {
        if (!encoding || encoding.startsWith('UTF-')) continue;
        const group = batch.filter((_, index) => encodings[index] === encoding);
        const find = this.findLines({ ...query, encoding });
        try {
          const more: Hit[][] = [];
          for await (const some of find({ root, path: '.', skip: [], files: group, signal })) more.push(some);
          for (const hit of more.flat()) hits.push(hit);
          for (const file of group) searched.add(file);
        } catch {
          // The host does not know this encoding, so the files are named as not searched.
          signal?.throwIfAborted();
        }
      }
    }
    return { hits, searched, undecoded: files.filter((file) => !searched.has(file)) };
  }

  private async collect<Result extends Hit | string>(
    options: SearchOptions,
    find: Find<Result>,
  ): Promise<SearchResults<Result>> {
    const { limit = Number.POSITIVE_INFINITY } = options;
    const leftOut = nothingLeftOut();
    const results: Result[] = [];
    let matches = 0;
    for await (const batch of this.filtered(options, find, leftOut)) {
      for (const result of batch) results.push(result);
      matches += batch.filter(isMatch).length;
      if (matches > limit) break;
    }
    if (results.length === 0 && options.explainEmpty) leftOut.ignored = await this.ignored(options, find, leftOut);
    return { ...upTo(limit, results), leftOut };
  }

  private async ignored<Result extends Hit | string>(options: SearchOptions, find: Find<Result>, leftOut: LeftOut) {
    const { signal } = new Deadline(explainSeconds, 'There is no time to search ignored files.', options.signal);
    const unfiltered: Find<Result> = (scope) => find({ ...scope, unfiltered: true });
    const paths = new Set<string>();
    try {
      for await (const batch of this.filtered({ ...options, signal }, unfiltered, leftOut)) {
        for (const result of batch) paths.add(pathOf(result));
        if (paths.size > 5) break;
      }
    } catch {
      options.signal?.throwIfAborted();
      if (paths.size === 0) return 'unknown';
    }
    return [...paths];
  }

  private async *filtered<Result extends Hit | string>(
    { path, glob, signal }: SearchOptions,
    find: Find<Result>,
    leftOut: LeftOut,
  ) {
    const { root } = this.checkout;
    const filter = glob ? compileGlob(glob, path || '.', root) : undefined;
    const given = path || '.';
    const [start = given] =
      given === '.' && filter?.folder ? await this.withoutSymlinks([filter.folder], 'folder') : [];
    const skip = dependencyFolders.filter((folder) => glob?.startsWith('!') || !glob?.split('/').includes(folder));
    const onUnreadable = () => {
      leftOut.unreadable = true;
    };
    const scope = { root, path: start, skip, name: filter?.name, signal, onUnreadable };
    const generated = new GeneratedFolders(this.checkout, start, leftOut.generated);
    const wanted = (file: string) => filter?.matches(file) ?? true;
    for await (const batch of this.withTracked(scope, find, wanted)) {
      const paths: string[] = [];
      for (const file of new Set(batch.map(pathOf))) {
        if (!wanted(file)) continue;
        if (!isSecretFile(file)) paths.push(file);
        else if (typeof batch[0] === 'string') leftOut.secret.add(file);
      }
      const kept = await generated.withoutGenerated(paths);
      yield batch.filter((result) => kept.has(pathOf(result)));
    }
  }

  /** What the host finds, and then what it finds in the ignored files that git tracks. */
  private async *withTracked<Result extends Hit | string>(
    scope: SearchScope,
    find: Find<Result>,
    wanted: (file: string) => boolean,
  ) {
    const listing = trackedButIgnoredOf(this.checkout).paths();
    listing.catch(() => {});
    const done = new Set<string>();
    for await (const batch of find(scope)) {
      for (const result of batch) done.add(pathOf(result));
      yield batch;
    }
    const below = (file: string) => file.slice(scope.path === '.' ? 0 : scope.path.length).split('/');
    const entered = (file: string) =>
      isWithin(file, scope.path) && !below(file).some((one) => scope.skip.includes(one));
    const tracked = [...new Set(await listing)].filter((file) => !done.has(file) && entered(file) && wanted(file));
    for (const batch of inBatches(tracked, filesPerRun)) {
      const files = await this.withoutSymlinks(batch, 'file');
      if (files.length > 0) yield* find({ ...scope, files });
    }
  }

  /** Those of the paths that are of this kind, with no symlink on the way to them. */
  private async withoutSymlinks(paths: string[], kind: 'file' | 'folder'): Promise<string[]> {
    const { host, root } = this.checkout;
    const reads = await host.read(paths.map((path) => ({ path: posix.join(root, path), length: 0 })));
    const slashed = (path = '') => path.replaceAll('\\', '/');
    return paths.filter(
      (path, at) => reads[at]?.stat?.kind === kind && slashed(reads[at].realPath) === slashed(`${root}/${path}`),
    );
  }
}

const pathOf = (result: Hit | string) => (typeof result === 'string' ? result : result.path);
const isMatch = (result: Hit | string) => typeof result === 'string' || !result.context;
const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** The first `limit` matches in order of path, with the lines around them. */
export function upTo<Result extends Hit | string>(limit: number, results: Result[]) {
  // The sort is stable, so a file's lines stay in order.
  const sorted = results.toSorted((a, b) => compare(pathOf(a), pathOf(b)));
  let matches = 0;
  const end = sorted.findIndex((result) => isMatch(result) && ++matches > limit);
  return end < 0 ? { results: sorted, complete: true } : { results: sorted.slice(0, end), complete: false };
}

export const searchOf = perCheckout((checkout) => new Search(checkout));
