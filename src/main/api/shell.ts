import { shellRequests } from '../../shared/protocol/shell.ts';
import { shownPathsOf } from '../checkout/files/shown-paths.ts';
import { branchIn, readHead } from '../checkout/git/repository.ts';
import { jobsOf } from '../checkout/shell/jobs.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { terminalOf } from '../checkout/shell/terminal.ts';
import { checkoutOf, preparedCheckoutOf, subject } from './subject.ts';

const jobsIn = async (...where: Parameters<typeof checkoutOf>) => jobsOf((await checkoutOf(...where)).checkout);
const terminalIn = async (...where: Parameters<typeof checkoutOf>) => terminalOf((await checkoutOf(...where)).checkout);

export default subject(shellRequests, {
  'shell/sandbox': async ({ workspace }, engine) => shellOf(await engine.checkout(workspace)).sandbox.retry(),
  async 'shell/rehearsal'({ workspace }, engine) {
    const { overlaysOf } = await import('../checkout/rehearsal/overlay.ts');
    return overlaysOf(await engine.checkout(workspace)).state({ retry: true });
  },
  async 'shell/branch'(params, engine) {
    const { checkout } = await checkoutOf(params, engine);
    const { host, root } = checkout;
    const head = await readHead(host, root);
    // Without a repository, `git init` shows as a change to the folder.
    const [shown] = head ? [head] : await host.read([{ path: root, length: 0 }]);
    if (shown) shownPathsOf(checkout).add(shown.realPath, shown.stat);
    return branchIn(head) ?? null;
  },
  'shell/jobs': async (params, engine) => (await jobsIn(params, engine)).list(),
  'shell/jobOutput': async (params, engine) => (await jobsIn(params, engine)).get(params.id).tail(),
  'shell/killJob': async (params, engine) => (await jobsIn(params, engine)).get(params.id).kill(),
  'shell/openTerminal': async ({ columns, rows, ...params }, engine) =>
    terminalOf((await preparedCheckoutOf(params, engine)).checkout).open({ columns, rows }),
  'shell/resizeTerminal': async ({ columns, rows, ...params }, engine) =>
    (await terminalIn(params, engine)).resize({ columns, rows }),
  'shell/type': async (params, engine) => (await terminalIn(params, engine)).type(params.text),
  'shell/run': async (params, engine) => (await terminalIn(params, engine)).run(params.command),
  'shell/closeTerminal': async (params, engine) => (await terminalIn(params, engine)).close(),
});
