import type { Folder } from '../folders.ts';
import type { Invocation, Program, Target } from '../job.ts';

export interface TestChoice {
  /** Empty for all of the folder's tests. */
  targets: Target[];
  /** The targets are changed sources, and the tests to run are those that bear on them. */
  related?: boolean;
  config?: string;
  /** The paths of the files under a folder. */
  filesUnder(path: string): Promise<string[]>;
  /** The project has a Python environment of its own. */
  ownPython(): Promise<boolean>;
  env: Record<string, string>;
}

export interface Framework extends Program {
  noTestsCode?: number;
  invoke(folder: Folder, choice: TestChoice): Invocation | Promise<Invocation>;
}
