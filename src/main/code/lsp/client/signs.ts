import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../config/jsonc.ts';
import type { ServerSpec } from '../setup/language.ts';

/** What a server's own messages say about its state. */
export class Signs {
  /** It has loaded the project. */
  ready: boolean;
  /** It offers diagnostics on request. */
  pulls: boolean;
  private readonly work = new Set<unknown>();

  constructor(private readonly spec: ServerSpec) {
    this.ready = !spec.ready;
    this.pulls = spec.diagnostics === 'pull';
  }

  get busy(): boolean {
    return this.work.size > 0;
  }

  heard(method: string, params: unknown): void {
    const fields = isRecord(params) ? params : {};
    const { ready } = this.spec;
    if (method === ready?.method) {
      this.ready ||= Object.entries(ready.params ?? {}).every(([key, value]) => isDeepStrictEqual(fields[key], value));
    } else if (method === '$/progress' && isRecord(fields.value)) {
      if (fields.value.kind === 'begin') this.work.add(fields.token);
      if (fields.value.kind === 'end') this.work.delete(fields.token);
    } else if (method === 'client/registerCapability' && Array.isArray(fields.registrations)) {
      this.pulls ||= fields.registrations.some((each) => each?.method === 'textDocument/diagnostic');
    }
  }
}
