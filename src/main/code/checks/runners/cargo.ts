import { type Folder, pathArgument, upFrom } from '../folders.ts';
import { type Framework, sources } from '../job.ts';
import type { OutputReader } from '../output/reader.ts';
import { appendLine, type SourcePlace, type Tally } from '../output/tally.ts';

const failureHeading = /^---- (.+) stdout ----$/;
const panicLine = /^thread '.*panicked at (.+):(\d+):(\d+):$/;
const notPanicking = /^note: (test did not panic as expected) at (.+):(\d+):(\d+)$/;
const docTest = /^(.+\.rs) - .*\(line (\d+)\)$/;
const testLine = /^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/;
const outcomes = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;
const resultLine = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const compilerError = /^error(?:\[(E\d+)\])?: (.*)/;
const compilerPlace = /^\s*--> (.+):(\d+):(\d+)$/;
const importErrors = ['E0432', 'E0433', 'E0463', 'E0583'];

function readCargo(tally: Tally): OutputReader {
  let failure: { name: string; place?: SourcePlace; message: string; complete?: boolean } | undefined;
  let error: RegExpExecArray | null = null;
  /** Test programs that have started and given no result. */
  let unfinished = 0;

  function finish() {
    if (!failure) return;
    // A documentation test panics in generated code, whose lines are not those of the file.
    const doc = docTest.exec(failure.name);
    tally.add(doc ? tally.place(doc[1], doc[2]) : failure.place, failure.name, failure.message);
    failure = undefined;
  }

  function readTests(text: string) {
    const name = failureHeading.exec(text)?.[1];
    const result = resultLine.exec(text);
    const [, test, word] = (!failure && testLine.exec(text)) || [];
    if (test) tally.addCase(test, '', outcomes[word as keyof typeof outcomes]);
    unfinished += Number(!failure && /^running \d+ tests?$/.test(text)) - Number(Boolean(result));
    if (name || result || text === 'failures:') finish();
    if (name) failure = { name, message: '' };
    else if (result) {
      tally.count('passed', Number(result[1]));
      tally.count('failed', Number(result[2]));
      tally.count('skipped', Number(result[3]));
    } else if (failure) {
      const panic = panicLine.exec(text);
      const noPanic = notPanicking.exec(text);
      if (panic) failure = { name: failure.name, place: tally.place(panic[1], panic[2], panic[3]), message: '' };
      else if (noPanic)
        Object.assign(failure, { place: tally.place(noPanic[2], noPanic[3], noPanic[4]), message: noPanic[1] });
      else if (/^(stack backtrace:|note: run with)/.test(text)) failure.complete = true;
      else if (!failure.complete) failure.message = appendLine(failure.message, text);
    }
  }

  /** rustc names the place on the line after the error. Cargo's own closing errors have none. */
  function readCompiler(text: string) {
    const at = error && compilerPlace.exec(text);
    if (error && at) {
      const loadError = importErrors.includes(error[1] ?? '') ? 'import_error' : 'compile_error';
      tally.addLoadError(loadError, tally.place(at[1], at[2], at[3]), error[2] ?? '');
    }
    error = compilerError.exec(text);
  }

  return {
    line(text) {
      if (!failure) readCompiler(text);
      if (!/^(error: .*to rerun pass| +(Running|Doc-tests) )/.test(text)) readTests(text);
      return false;
    },
    end() {
      finish();
      tally.cutShort ||= unfinished > 0;
    },
  };
}

/** rustc's paths start at the root of the Cargo workspace, wherever it is run. */
export function cargoRoot(folder: Folder): Folder {
  return upFrom(folder).find((each) => /^\[workspace[\].]/m.test(each.manifest('Cargo.toml'))) ?? folder;
}

export function cargoScope(folder: Folder): string[] {
  return /^\[workspace\]/m.test(folder.manifest('Cargo.toml')) ? ['--workspace'] : [];
}

function filterArguments(path: string): string[] {
  const integration = /^tests\/([^/]+?)(\.rs|\/.*)?$/.exec(path)?.[1];
  const module = /^src\/(?!lib\.rs|main\.rs|bin\b)(.+?)(\/mod\.rs|\.rs)?$/.exec(path)?.[1];
  if (integration) return [`--test=${integration}`];
  if (path === 'tests') return ['--test=*'];
  return module ? ['--', `${module.replaceAll('/', '::')}::`] : [];
}

export const cargo: Framework = {
  name: 'cargo',
  install: 'Install Rust from rustup.rs',
  sources: sources.rust,
  command: /\bcargo (\+\S+ )?t(est)?\b/,
  usedIn: (folder) => folder.names.includes('Cargo.toml'),
  invoke(folder, { targets: [target], related }) {
    const narrowed = target && !related ? filterArguments(pathArgument(folder, target.path)) : [];
    return {
      argv: ['cargo', 'test', '--no-fail-fast', ...(target ? narrowed : cargoScope(folder))],
      env: { RUST_BACKTRACE: '0' },
      base: cargoRoot(folder).path,
    };
  },
  read: readCargo,
};
