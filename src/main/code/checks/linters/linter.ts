import type { LinterName } from '../../../../shared/checks.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { argument, type Folder } from '../folders.ts';
import type { Invocation, Program, Target } from '../job.ts';

export interface LintChoice {
  checkout: Checkout;
  /** Empty for the whole folder. */
  targets: Target[];
  config?: string;
  /** A folder that can be written while the project is read-only. */
  cache: string;
}

export interface Linter extends Program {
  name: LinterName;
  invoke(folder: Folder, choice: LintChoice): Invocation | Promise<Invocation>;
}

/** Past this many, a command line could be too long; the folder is checked and the findings are sifted. */
const namedTargets = 200;

export function pathArguments(folder: Folder, targets: Target[]): string[] {
  return targets.length > 0 && targets.length <= namedTargets
    ? targets.map(({ path }) => argument(folder, path))
    : ['.'];
}

export function configOption(option: string, folder: Folder, config: string | undefined): string[] {
  return config ? [`${option}=${argument(folder, config)}`] : [];
}
