import { onTestFinished } from 'vitest';
import { UserLayers } from '../../src/main/config/user.ts';
import { locateProject, Project } from '../../src/main/project/project.ts';
import { Blobs } from '../../src/main/store/blobs.ts';
import { isSshAddress } from '../../src/shared/project.ts';
import { type Files, makeProject, testEnv } from './project.ts';

export interface CheckoutOptions {
  /** A folder that exists already, or an `ssh://` address. */
  location?: string;
  settings?: Record<string, unknown>;
  env?: NodeJS.ProcessEnv;
  trust?: boolean;
  /** By default that of `TENON_TEST_HOST`, or else this computer. */
  host?: 'local' | 'ssh';
}

/**
 * Where a test's project is opened, and the environment to do it with. Over SSH, the other side gets the test's
 * environment, so what a test has put in its home folder or on its PATH is found there.
 */
export async function placeFor(folder: string, env: NodeJS.ProcessEnv, host = process.env.TENON_TEST_HOST) {
  if (host !== 'ssh' || isSshAddress(folder)) return { location: folder, env };
  const { hasSshd, startSshd } = await import('./sshd.ts');
  if (!hasSshd()) return { location: folder, env };
  const server = await startSshd({ env });
  onTestFinished(server.close);
  return { location: server.address(folder), env: { ...env, ...server.env } };
}

/** A real checkout on a fresh project, closed when the test ends. `notifications` gathers what it sends. */
export async function openTestCheckout(files: Files = {}, options: CheckoutOptions = {}) {
  const { location, env } = await placeFor(options.location ?? makeProject(files), testEnv(options.env), options.host);
  const user = new UserLayers({ env, flags: options.settings, trust: options.trust });
  const blobs = new Blobs(user.home);
  const notifications: { name: string; payload: unknown }[] = [];
  const notify = (name: string, payload: unknown) => void notifications.push({ name, payload });
  const project = await Project.open(await locateProject(location, user), { user, blobs, notify });
  onTestFinished(async () => {
    await project.close();
    user.files.close();
    blobs.close();
  });
  return Object.assign(project.main, { notifications, close: () => project.close() });
}
