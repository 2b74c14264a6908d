import { posix } from 'node:path';
import type { Health } from '../../../shared/status.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { assign, byTestFiles } from './detect.ts';
import { type Folder, folderReader, nodeProgram } from './folders.ts';
import type { CheckProgram } from './job.ts';
import { frameworks, frameworksIn, linters, lintersIn, wholeProject } from './plan.ts';
import { installSemgrep } from './semgrep.ts';

/** The test runners and linters that the project uses, each with its folder. Nothing is started. */
export async function programsInUse(checkout: Pick<Checkout, 'host' | 'root'>) {
  const reader = folderReader(checkout);
  const [tests, lint] = await Promise.all([
    assign(reader, wholeProject, frameworksIn, true, byTestFiles(reader, frameworks)),
    assign(reader, wholeProject, lintersIn, true),
  ]);
  return { tests, lint };
}

async function isInstalled(checkout: Checkout, name: string, folder: Folder): Promise<boolean> {
  if (nodeProgram(folder, name) !== name) return true;
  const python = /^(pytest|ruff|semgrep)$/.test(name) ? await shellOf(checkout).python() : undefined;
  const own = python ? [posix.join(posix.dirname(python.python), name)] : [];
  // pytest runs as a module of the project's environment, where there is one.
  const shared = python && name === 'pytest' ? [] : [name === 'clippy' ? 'cargo-clippy' : name];
  return (await checkout.host.which([...own, ...shared])).some(Boolean);
}

/** A line for each program that the project uses, and for semgrep. One line names the others that are installed. */
export async function health(checkout: Checkout): Promise<Health[]> {
  const [{ tests, lint }, root] = await Promise.all([programsInUse(checkout), folderReader(checkout).folder('.')]);
  const known: Pick<CheckProgram, 'name' | 'install'>[] = [
    ...frameworks,
    ...linters,
    { name: 'semgrep', install: installSemgrep },
  ];
  const programs = await Promise.all(
    known.map(async ({ name, install }) => {
      const folders = [...tests, ...lint].filter(({ program }) => program.name === name).map(({ folder }) => folder);
      const installed = await isInstalled(checkout, name, folders[0] ?? root);
      const places = folders.map(({ path }) => (path === '.' ? 'this project' : path)).join(', ');
      return {
        name,
        install,
        installed,
        use: name === 'semgrep' ? 'for security scans' : places && `used by ${places}`,
      };
    }),
  );
  const others = programs.filter(({ use, installed }) => installed && !use).map(({ name }) => name);
  return [
    ...programs
      .filter(({ use }) => use)
      .map(
        ({ name, install, installed, use }): Health =>
          installed
            ? { name, state: 'ok', detail: `installed, ${use}` }
            : { name, state: 'missing', detail: `not installed, ${use}`, remedy: install },
      ),
    ...(others.length > 0 ? [{ name: 'also installed', state: 'ok' as const, detail: others.join(', ') }] : []),
  ];
}
