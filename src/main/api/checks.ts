import { UsageError } from '../../shared/errors.ts';
import { checkRequests } from '../../shared/protocol/checks.ts';
import { health, programsInUse } from '../code/checks/health.ts';
import { gateCall, withOverrides } from '../gate/scope.ts';
import { subject } from './subject.ts';

export default subject(checkRequests, {
  'checks/run': async ({ session }, engine) =>
    (await engine.session(session)).exclusive(async (run) => {
      if (run.settings.disable.includes('checks')) throw new UsageError('The checks tool group is switched off.');
      const { runRound } = await import('../gate/round.ts');
      const latest = run.events.findLast((event) => event.type === 'changed' && event.call !== gateCall);
      return runRound(latest?.type === 'changed' ? withOverrides(run, { turn: latest.turn }) : run, {
        requested: true,
      });
    }),
  async 'checks/frameworks'({ workspace }, engine) {
    const { tests } = await programsInUse(await engine.checkout(workspace));
    return [...new Set(tests.map(({ program }) => program.name))];
  },
  'checks/programs': async ({ workspace }, engine) => health(await engine.checkout(workspace)),
});
