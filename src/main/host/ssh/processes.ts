import { withoutSecrets } from '../environment.ts';
import { readLoginPath } from '../local/login-path.ts';
import { ptyTerminal } from '../local/terminal.ts';
import type { HostProcesses } from '../processes.ts';
import { type Link, perConnection } from './link.ts';
import { startProcess } from './process.ts';
import { octal, quote } from './script.ts';

/** sshd hands this to the user's own shell, which may be fish or csh. They all read these quotes alike. */
function loginShellIn(folder: string): string {
  const spelled = [...Buffer.from(folder)].map(octal).join('');
  return `exec /bin/sh -c 'cd "$(printf "${spelled}")"; COLORTERM=truecolor exec "\${SHELL:-/bin/sh}" -l'`;
}

export function sshProcesses(link: Link): HostProcesses {
  // The socket of a forwarded agent is new with each connection.
  const login = perConnection(link, async ({ env }) => {
    const visible = withoutSecrets({ SHELL: '/bin/sh', ...env });
    const { path, problem } = await readLoginPath(visible, (launch) => startProcess(link, launch));
    return { env: { ...visible, PATH: path }, problem };
  });
  const environment = async () => ({ ...(await login()).env });

  return {
    environment,
    loginProblem: async () => (await login()).problem,
    async which(programs) {
      const finding = programs.map((program) => `locate ${quote(program)} "$folders" && printf %s "$found"; mark`);
      const fields = await link.query([`folders=${quote((await environment()).PATH)}`, ...finding].join('\n'));
      return programs.map((_, at) => fields[at]?.bytes.toString() || undefined);
    },
    spawn: async (launch) => startProcess(link, { ...launch, env: launch.env ?? (await environment()) }),
    async terminal(cwd, size, onOutput) {
      const { client } = await link.connection();
      const args = client.arguments('any', ['-tt'], loginShellIn(cwd));
      return ptyTerminal({ program: 'ssh', args, cwd: client.folder, env: client.login.env }, size, onOutput);
    },
    socketTable: async () => String((await link.query('cat /proc/net/unix'))[0]?.bytes),
  };
}
