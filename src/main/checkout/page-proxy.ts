import { destinationOf, type HostRequest } from '../network/destination.ts';
import { HostProxy, type HostProxyOptions } from '../network/host-proxy.ts';
import { connectTo, loopbackAddresses } from '../network/streams.ts';
import type { Checkout } from './checkout.ts';
import { jobsOf } from './shell/jobs.ts';

/** The port of this computer that leads to a job's server. `port` is the job's own number for it, or that of its link. */
export async function jobPort(checkout: Checkout, port: number): Promise<number | undefined> {
  const jobs = jobsOf(checkout);
  const find = (links: { port: number; url: string }[]) => {
    const pairs = links.map((link) => ({ own: link.port, linked: destinationOf(new URL(link.url)).port }));
    return (pairs.find(({ own }) => own === port) ?? pairs.find(({ linked }) => linked === port))?.linked;
  };
  const known = jobs.list().flatMap(({ state, links }) => (state === 'running' ? links : []));
  return find(known) ?? find(await jobs.links());
}

/** The proxy of the browser tools and of Preview. The checkout's jobs are open to a page; `authorize` judges all else. */
export function pageProxy(checkout: Checkout, options: Pick<HostProxyOptions, 'authorize' | 'onFailure'>): HostProxy {
  const isJob = async ({ host, port, resolvedFrom }: HostRequest) =>
    host === 'localhost' && !resolvedFrom && (await jobPort(checkout, port)) !== undefined;
  return new HostProxy({
    ...options,
    env: checkout.config.env,
    authorize: async (request) => ((await isJob(request)) ? undefined : options.authorize(request)),
    connectLocal: async (port) => connectTo(loopbackAddresses, (await jobPort(checkout, port)) ?? port),
  });
}
