import { HttpsProxyAgent } from 'https-proxy-agent';
import { type ClientOptions, WebSocket as DirectSocket } from 'ws';
import { upstreamProxy } from '../../../network/proxy.ts';

/** Discord's library takes no proxy for its socket, so the build gives it this module in place of `ws`. */
export class WebSocket extends DirectSocket {
  constructor(address: string, protocols: string[], options: ClientOptions) {
    const proxy = upstreamProxy(new URL(address.replace(/^ws/, 'http')), process.env);
    super(address, protocols, { ...options, agent: proxy && new HttpsProxyAgent(proxy) });
  }
}
