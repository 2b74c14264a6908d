import type { Checkout } from '../../checkout/checkout.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import { assign } from './detect.ts';
import { type Folder, folderReader, has, nodeProgram, packageJsonOf } from './folders.ts';
import { type CheckJob, type CheckProgram, type CheckTarget, sources } from './job.ts';
import { readPrinted } from './linters/printed.ts';

interface TypeChecker extends CheckProgram {
  argv(folder: Folder): string[];
}

const read: CheckProgram['read'] = (tally) => {
  const printed = readPrinted(tally);
  return { line: (text) => void printed(text) };
};

function typeScriptName(folder: Folder): string | undefined {
  const { scripts } = packageJsonOf(folder);
  return Object.keys(scripts).find((name) => /^(type-?check|check[:-]types|(test|lint):types|tsc)$/.test(name));
}

const pyproject = (folder: Folder, table: string) => folder.manifest('pyproject.toml').includes(`[tool.${table}]`);

const typeCheckers: TypeChecker[] = [
  {
    ...{ name: 'type check', install: "Install the project's dependencies", sources: sources.script, read },
    usedIn: (folder) =>
      typeScriptName(folder) !== undefined ||
      (folder.names.includes('tsconfig.json') && nodeProgram(folder, 'tsc') !== 'tsc'),
    argv(folder) {
      const script = typeScriptName(folder);
      return script
        ? ['npm', 'run', '--silent', script]
        : [nodeProgram(folder, 'tsc'), '--noEmit', '--pretty', 'false'];
    },
  },
  {
    ...{ name: 'mypy', install: 'pip install mypy', sources: sources.python, read },
    usedIn: (folder) => has(folder, /^\.?mypy\.ini$/) || pyproject(folder, 'mypy'),
    argv: (folder) => ['mypy', ...(/^(files|packages)\s*=/m.test(folder.manifest('pyproject.toml')) ? [] : ['.'])],
  },
  {
    ...{ name: 'pyright', install: 'pip install pyright', sources: sources.python, read },
    usedIn: (folder) => folder.names.includes('pyrightconfig.json') || pyproject(folder, 'pyright'),
    argv: () => ['pyright'],
  },
];

/** The type checks that the targets' packages have set up. Each covers its whole package, as a change may break any file. */
export async function typeCheckJobs(checkout: Checkout, targets: CheckTarget[], nested = false): Promise<CheckJob[]> {
  const usedIn = (folder: Folder) => typeCheckers.filter((checker) => checker.usedIn(folder));
  return (await assign(folderReader(checkout), targets, usedIn, nested)).map(({ program, folder }) => ({
    ...{ kind: 'lint', name: program.name, install: program.install, folder: folder.path, script: true, writes: true },
    line: quoteWords(program.argv(folder)),
    read: (tally) => program.read(tally, folder),
  }));
}
