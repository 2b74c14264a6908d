import { previewRequests } from '../../shared/protocol/preview.ts';
import { perCheckout } from '../checkout/checkout.ts';
import { pageProxy } from '../checkout/page-proxy.ts';
import { Memo } from '../concurrency/memo.ts';
import type { Engine } from '../engine/engine.ts';
import { hostProposal, nameOfDestination } from '../network/destination.ts';
import { verdictFor } from '../pipeline/authorize.ts';
import type { SessionPermissions } from '../pipeline/run.ts';
import { checkoutOf, subject } from './subject.ts';

/** No call runs that a card could belong to, so a host that no rule allows is blocked, and the pane names it. */
const previewOf = perCheckout((checkout) => {
  const viewer: { permissions?(): Promise<SessionPermissions> } = {};
  const proxy = pageProxy(checkout, {
    async authorize(request) {
      const permissions = await viewer.permissions?.();
      const verdict =
        permissions &&
        (await verdictFor(
          hostProposal(request),
          { tool: 'page_open', group: 'browser' },
          { checkout, permissions, settings: checkout.config.settings },
        ));
      if (verdict?.policy === 'allow') return;
      const name = nameOfDestination(request);
      const canAllow = verdict?.policy === 'ask' && verdict.grant !== undefined;
      checkout.notify('preview/blocked', { workspace: checkout.id, name, canAllow });
      throw new Error(`Preview blocked ${name}, because no hosts rule allows it.`);
    },
  });
  checkout.onClose(() => proxy.close());
  return { viewer, port: new Memo(() => proxy.listen()) };
});

async function permissionsOf({ workspace, session }: { workspace: string; session?: string }, engine: Engine) {
  return session ? (await engine.session(session)).permissions : (await engine.project(workspace)).permissions.of();
}

export default subject(previewRequests, {
  async 'preview/proxy'(params, engine) {
    const { viewer, port } = previewOf((await checkoutOf(params, engine)).checkout);
    viewer.permissions = () => permissionsOf(params, engine);
    return port.get();
  },

  async 'preview/allow'({ name, ...params }, engine) {
    const permissions = await permissionsOf(params, engine);
    permissions.grant({ key: 'hosts', patterns: [name] }, params.session ? 'session' : 'project');
  },
});
