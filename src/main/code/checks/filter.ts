import { codeOf, messageOf } from '../../../shared/errors.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { type SpawnOptions, shellOf } from '../../checkout/shell/shell.ts';
import { type Captured, capture } from '../../host/processes.ts';

/** A program that takes a file's text on standard input. */
export interface Filter {
  program: string;
  args: string[];
}

const timeoutMs = 20_000;

/** Runs a parser or a formatter. It cannot write to the checkout. */
export async function runFilter(
  checkout: Checkout,
  { program, args }: Filter,
  text: string,
  { signal, ...options }: Pick<SpawnOptions, 'cwd' | 'python' | 'settings'> & { signal: AbortSignal },
): Promise<Captured | { problem: string }> {
  const missing = { problem: `${program} is not installed` };
  try {
    const launch = { program, args, input: text, readOnly: true, orUnconfined: true };
    const process = await shellOf(checkout).spawn({ ...options, ...launch });
    const result = await capture(process, AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]));
    if (result.code === null) return { problem: `${program} did not finish` };
    return result.code === 127 || /^(bwrap|sandbox-exec): execvp/.test(result.stderr) ? missing : result;
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? missing : { problem: messageOf(error) };
  }
}
