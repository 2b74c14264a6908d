import { onTestFinished } from 'vitest';
import { startCli } from './cli.ts';

/** Runs `tenon gateway` until `end` is called or the test ends. */
export function startGateway(args, options) {
  const gateway = startCli(['gateway', ...args], options);
  const end = (signal?) => gateway.child.kill(signal) && gateway.done;
  onTestFinished(async () => void (await end()));
  return { ...gateway, end };
}
