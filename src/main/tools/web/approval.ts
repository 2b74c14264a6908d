import type { OutsideProposal } from '../../../shared/proposal.ts';
import { hostnameOf } from '../../network/address.ts';
import { authorityOf, destinationOf } from '../../network/destination.ts';
import type { DownloadOptions } from '../../network/download.ts';
import type { ToolContext } from '../tool.ts';

/** `composed`: the model made the address up, so it may carry text out. */
export function fetchProposal(url: URL, isPrivate: boolean, composed: boolean): OutsideProposal {
  return {
    kind: 'outside',
    service: 'web',
    target: hostnameOf(url),
    summary: `Fetch ${url.host}`,
    detail: url.href,
    destination: authorityOf(destinationOf(url)),
    ...(isPrivate && { privateAddress: true }),
    ...(composed && { composed }),
  };
}

/**
 * Allows the requests of a download that its approval covers, and proposes every other. An approval covers a public
 * host, or one private origin: another port of this computer is another service. A redirect can pass on what a
 * composed address carries, so it counts as composed too.
 */
export function approveRequests(
  approved: URL,
  { asPrivate, composed }: { asPrivate: boolean; composed: boolean },
  context: Pick<ToolContext, 'propose'>,
): DownloadOptions['approve'] {
  const hosts = new Set([hostnameOf(approved)]);
  const privateOrigins = new Set(asPrivate ? [approved.origin] : []);
  return async (url, isPrivate) => {
    if (isPrivate ? privateOrigins.has(url.origin) : hosts.has(hostnameOf(url))) return;
    await context.propose(fetchProposal(url, isPrivate, composed));
    hosts.add(hostnameOf(url));
    if (isPrivate) privateOrigins.add(url.origin);
  };
}
