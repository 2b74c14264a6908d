import type { Health } from '../../../shared/status.ts';
import type { Checkout } from '../checkout.ts';
import { overlaysOf } from '../rehearsal/overlay.ts';
import { shellOf } from './shell.ts';

export async function health(checkout: Checkout): Promise<Health[]> {
  const { host } = checkout;
  const [sandbox, [git], loginProblem, python] = await Promise.all([
    sandboxHealth(checkout),
    host.which(['git']),
    host.loginProblem?.(),
    shellOf(checkout).python(),
  ]);
  const lines: Health[] = [
    sandbox,
    await rehearsalHealth(checkout),
    git
      ? { name: 'git', state: 'ok', detail: git }
      : { name: 'git', state: 'missing', detail: 'not on the PATH', remedy: 'Install git to use the git tools.' },
  ];
  if (python) lines.push({ name: 'Python environment', state: 'ok', detail: `${python.folder} (${python.kind})` });
  if (loginProblem) {
    const remedy = 'Fix your shell profile, or start Tenon from a terminal.';
    lines.push({ name: 'Login PATH', state: 'broken', detail: loginProblem, remedy });
  }
  return lines;
}

async function rehearsalHealth(checkout: Checkout): Promise<Health> {
  const state = await overlaysOf(checkout).state({ retry: true });
  const name = 'Rehearsal';
  if (!state.available)
    return { name, state: 'missing', detail: `not available: ${state.reason}`, remedy: state.remedy };
  const setting = checkout.config.settings.rehearse ? 'on' : 'off until "rehearse" is set';
  return { name, state: 'ok', detail: `${state.name} in a namespace; ${setting}` };
}

async function sandboxHealth(checkout: Checkout): Promise<Health> {
  const { shell = 'sandboxed' } = checkout.config.settings;
  const state = await shellOf(checkout).sandbox.retry();
  const name = 'Sandbox';
  if (!state.available) return { name, state: 'broken', detail: state.reason, remedy: state.remedy };
  const noHosts = shell === 'sandboxed' && (await shellOf(checkout).sandbox.whyNoHosts());
  if (noHosts) {
    const detail = `${state.name} works, but a command gets the whole network or none: ${noHosts.reason}`;
    return { name, state: 'missing', detail, remedy: noHosts.remedy };
  }
  if (shell === 'sandboxed') return { name, state: 'ok', detail: state.name };
  const detail = `${state.name} works, but "shell" is "${shell}", so commands are not confined`;
  return { name, state: 'missing', detail, remedy: 'Set "shell" to "sandboxed".' };
}
