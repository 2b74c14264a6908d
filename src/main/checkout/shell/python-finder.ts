import { capture } from '../../host/capture.ts';
import type { Process } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { findPython, type PythonEnvironment } from './python.ts';

const probeTimeoutMs = 15_000;
const probeCacheMs = 5 * 60_000;

type Spawn = (options: { program: string; args: string[]; readOnly: true; userCaches: true }) => Promise<Process>;

/** Looks at the project's folders every time, as a command may just have made one. Only outside probes are cached. */
export class PythonFinder {
  private readonly probes = new Map<string, { at: number; printed: Promise<string | undefined> }>();

  constructor(
    private readonly checkout: Checkout,
    private readonly spawn: Spawn,
  ) {}

  find(): Promise<PythonEnvironment | undefined> {
    return findPython(this.checkout.host, this.checkout.root, (name, args) => {
      const known = this.probes.get(name);
      if (known && Date.now() - known.at < probeCacheMs) return known.printed;
      const printed = this.probe(name, args).catch(() => undefined);
      this.probes.set(name, { at: Date.now(), printed });
      return printed;
    });
  }

  /** Poetry loads a project's plugins, so even a question is asked in the sandbox. */
  private async probe(name: string, args: string[]): Promise<string | undefined> {
    const [program] = await this.checkout.host.which([name]);
    if (!program) return undefined;
    const process = await this.spawn({ program, args, readOnly: true, userCaches: true });
    const { code, stdout } = await capture(process, AbortSignal.timeout(probeTimeoutMs));
    return code === 0 ? stdout : undefined;
  }
}
