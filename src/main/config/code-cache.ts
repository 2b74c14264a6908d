import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire, wrap } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { packagePath } from './paths.ts';

const sumBytes = 20;
const sumOf = (data: Buffer) => createHash('sha1').update(data).digest();

/** V8 does not check what it is given, and a damaged file would crash it. */
function readChecked(file: string): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const data = bytes.subarray(sumBytes);
    return sumOf(data).equals(bytes.subarray(0, sumBytes)) ? data : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Keeps the compiled code of the build's chunks in `home`. Node's own compile cache is taken before a module runs, so it
 * lacks nearly every function, and compiling those is a quarter of the start. This one is taken afterwards, and again
 * whenever a run has needed a new chunk, which shows that it did a new kind of work.
 */
export function useCodeCache(home: string): void {
  const [chunks, folder] = [packagePath('out', 'main', 'chunks'), join(home, 'compiled')];
  const loaded: { file: string; script: Script; size: number }[] = [];
  let timer: NodeJS.Timeout | undefined;

  function save() {
    if (!timer) return;
    timer = undefined;
    try {
      // The engine makes the home folder, with the right permissions.
      if (!existsSync(folder)) mkdirSync(folder);
      const current = new Set(readdirSync(chunks));
      for (const name of readdirSync(folder))
        if (!current.has(name.replace(/(?<=\.cjs).*/, ''))) rmSync(join(folder, name), { recursive: true });
      for (const chunk of loaded) {
        const data = chunk.script.createCachedData();
        // V8 forgets the code of functions that have not run for a while, such as those of the start.
        if (data.length <= chunk.size) continue;
        writeFileSync(`${chunk.file}.${process.pid}`, Buffer.concat([sumOf(data), data]));
        renameSync(`${chunk.file}.${process.pid}`, chunk.file);
        chunk.size = data.length;
      }
    } catch {
      // The next start compiles the code again.
    }
  }

  const { extensions } = createRequire(import.meta.url);
  const loadPlainly = extensions['.js'];
  extensions['.cjs'] = (module, path) => {
    if (dirname(path) !== chunks) return loadPlainly(module, path);
    const source = readFileSync(path, 'utf8');
    // A chunk's name holds the hash of its content.
    const file = join(folder, `${basename(path)}.${process.versions.v8}`);
    const cachedData = readChecked(file);
    // A script that is made here cannot import an ES module.
    if (!cachedData && /\bimport\(/.test(source)) return loadPlainly(module, path);
    const script = new Script(wrap(source), { filename: path, cachedData });
    const size = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
    loaded.push({ file, script, size });
    if (size === 0) timer ??= setTimeout(save, 5000).unref();
    script.runInThisContext()(module.exports, createRequire(path), module, path, chunks);
  };
  process.once('exit', save);
}
