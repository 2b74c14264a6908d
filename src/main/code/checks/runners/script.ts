import { type Folder, packageJsonOf } from '../folders.ts';
import { type Framework, sources } from '../job.ts';
import { readTap } from './node.ts';

/** The project's own way to run all its tests, by the convention of "scripts to rule them all". */
export function testScriptIn(folder: Folder): string | undefined {
  return ['bin/test', 'script/test'].find((name) => folder.names.includes(name));
}

/** The tests of a framework that Tenon does not know. Unless it prints Node's TAP, only the exit code and the last output are known. */
export const scriptRunner: Framework = {
  name: 'script',
  sources: sources.any,
  usedIn: (folder) => Boolean(testScriptIn(folder) ?? packageJsonOf(folder).testScript),
  invoke(folder) {
    const own = testScriptIn(folder);
    return { argv: own ? [own] : ['npm', 'test'], env: { CI: 'true' }, stopsAtFailure: true };
  },
  read: readTap,
};
