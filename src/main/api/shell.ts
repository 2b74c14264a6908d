import { shellRequests } from '../../shared/protocol/shell.ts';
import { currentBranch } from '../checkout/git/repository.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { terminalOf } from '../checkout/shell/terminal.ts';
import { checkoutOf, subject } from './subject.ts';

export default subject(shellRequests, {
  'shell/sandbox': async ({ workspace }, engine) => shellOf(await engine.checkout(workspace)).sandbox.retry(),
  async 'shell/branch'(params, engine) {
    const { host, root } = (await checkoutOf(params, engine)).checkout;
    return (await currentBranch(host, root)) ?? null;
  },
  'shell/jobs': async (params, engine) => jobsOf((await checkoutOf(params, engine)).checkout).list(),
  'shell/jobOutput': async ({ workspace, id }, engine) =>
    jobsOf(await engine.checkout(workspace))
      .get(id)
      .tail(),
  'shell/killJob': async ({ workspace, id }, engine) =>
    jobsOf(await engine.checkout(workspace))
      .get(id)
      .kill(),
  'shell/openTerminal': async ({ workspace, ...size }, engine) =>
    terminalOf(await engine.checkout(workspace)).open(size),
  'shell/resizeTerminal': async ({ workspace, ...size }, engine) =>
    terminalOf(await engine.checkout(workspace)).resize(size),
  'shell/type': async ({ workspace, text }, engine) => terminalOf(await engine.checkout(workspace)).type(text),
  'shell/run': async ({ workspace, command }, engine) => terminalOf(await engine.checkout(workspace)).run(command),
  'shell/closeTerminal': async ({ workspace }, engine) => terminalOf(await engine.checkout(workspace)).close(),
});
