import { UsageError } from '../../shared/errors.ts';
import { checkRequests } from '../../shared/protocol/checks.ts';
import { health, programsInUse } from '../code/checks/health.ts';
import { accept, updateBase } from '../gate/base.ts';
import { subject } from './subject.ts';

export default subject(checkRequests, {
  'checks/run': async ({ session }, engine) =>
    (await engine.session(session)).exclusive(async (run) => {
      if (run.settings.disable.includes('checks')) throw new UsageError('The checks tool group is switched off.');
      const { runRound } = await import('../gate/round.ts');
      await updateBase(run);
      return runRound(run, 'requested');
    }),
  'checks/accept': async ({ session }, engine) => (await engine.session(session)).exclusive(async (run) => accept(run)),
  async 'checks/frameworks'({ workspace }, engine) {
    const { tests } = await programsInUse(await engine.checkout(workspace));
    return [...new Set(tests.map(({ program }) => program.name))];
  },
  'checks/programs': async ({ workspace }, engine) => health(await engine.checkout(workspace)),
});
