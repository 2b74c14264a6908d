import { ArrowLeft, CircleAlert, ExternalLink, MessageSquarePlus, RotateCw, ShieldBan } from 'lucide-react';
import { type ReactNode, type Ref, useEffect, useState } from 'react';
import { count } from '../../shared/format.ts';
import type { BlockedHost } from '../../shared/protocol/preview.ts';
import { client, desktop } from '../app/client.ts';
import { useNotification } from '../app/use-request.ts';
import type { CheckoutRef } from '../state/checkout.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Input } from '../ui/Input.tsx';

/** The part of Electron's `<webview>` that is used. */
interface WebView extends HTMLElement {
  loadURL(url: string): Promise<void>;
  reload(): void;
  goBack(): void;
  canGoBack(): boolean;
}

type WebViewEvent = Event & {
  url: string;
  isMainFrame?: boolean;
  level: number;
  message: string;
  sourceId: string;
  line: number;
  errorCode: number;
  errorDescription: string;
};

const errorLevel = 3;
const abortedLoad = -3;
const mostKept = 50;

export const openOutside = (url: string) => void window.open(url, '_blank', 'noreferrer');

/** Follows where the page is, and what has gone wrong since it was loaded. */
function usePage(view: WebView | null, start: string, workspace: string) {
  const [place, setPlace] = useState({ url: start, canGoBack: false });
  const [errors, setErrors] = useState<string[]>([]);
  const [blocked, setBlocked] = useState<BlockedHost[]>([]);

  useNotification('preview/blocked', (host) => {
    if (host.workspace !== workspace) return;
    setBlocked((all) => (all.some(({ name }) => name === host.name) ? all : [...all, host].slice(0, mostKept)));
  });

  useEffect(() => {
    if (!view) return;
    const unmounted = new AbortController();
    const on = (name: string, listener: (event: WebViewEvent) => unknown) =>
      view.addEventListener(name, (event) => listener(event as WebViewEvent), { signal: unmounted.signal });
    const failed = (text: string) => setErrors((all) => [...new Set([...all, text.slice(0, 1000)])].slice(-mostKept));
    const moved = ({ url, isMainFrame }: WebViewEvent) =>
      isMainFrame !== false && setPlace({ url, canGoBack: view.canGoBack() });
    on('did-start-navigation', (event) => {
      if (!event.isMainFrame || ('isInPlace' in event && event.isInPlace)) return;
      setErrors([]);
      setBlocked([]);
    });
    on('did-navigate', moved);
    on('did-navigate-in-page', moved);
    on('console-message', ({ level, message, sourceId, line }) => {
      if (level === errorLevel) failed(sourceId ? `${message} (${sourceId}:${line})` : message);
    });
    on('did-fail-load', ({ isMainFrame, errorCode, errorDescription }) => {
      if (isMainFrame && errorCode !== abortedLoad) failed(`The page did not load: ${errorDescription}`);
    });
    return () => unmounted.abort();
  }, [view]);

  return { ...place, errors, blocked };
}

function Address({ url, onGo }: { url: string; onGo(url: string): void }) {
  function go(typed: string) {
    const target = URL.parse(typed.trim().replace(/^(?=(?:localhost|[\d.]+):\d)/i, 'http://'), url);
    if (target && /^https?:$/.test(target.protocol)) onGo(target.href);
  }
  return (
    <Input
      key={url}
      className="grow preview-address"
      aria-label="Address"
      defaultValue={url}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && go(currentTarget.value)}
    />
  );
}

interface PageViewProps {
  checkout: CheckoutRef;
  start: string;
  picker: ReactNode;
}

export function PageView({ checkout, start, picker }: PageViewProps) {
  const [partition, setPartition] = useState<string>();
  const [view, setView] = useState<WebView | null>(null);
  const { url, canGoBack, errors, blocked } = usePage(view, start, checkout.workspace);
  useEffect(() => void attempt(async () => setPartition(await desktop?.preparePreview(checkout))), [checkout]);

  async function allow(name: string) {
    await client.request('preview/allow', { ...checkout, name });
    view?.reload();
  }

  function addErrors() {
    attach({ label: 'Console errors', text: [url, ...errors].join('\n') });
    focusComposer();
  }

  return (
    <>
      <div className="toolbar preview-toolbar">
        <IconButton icon={ArrowLeft} label="Back" disabled={!canGoBack} onClick={() => view?.goBack()} />
        <IconButton icon={RotateCw} label="Reload the page" onClick={() => view?.reload()} />
        <Address url={url} onGo={(next) => view?.loadURL(next).catch(() => {})} />
        {picker}
        <IconButton icon={ExternalLink} label="Open in your browser" onClick={() => openOutside(url)} />
      </div>
      {partition && (
        <webview
          key={partition}
          ref={setView as Ref<HTMLElement>}
          className="preview-page"
          title="Preview"
          src={start}
          partition={partition}
          {...{ allowpopups: '' as never }}
        />
      )}
      <ul className="preview-problems" aria-label="Problems of the page">
        {blocked.map(({ name, canAllow }) => (
          <li key={name} className="strip">
            <ShieldBan className="toned" data-tone="warning" />
            <span className="grow truncate">
              Blocked <code>{name}</code> {!canAllow && 'by a rule'}
            </span>
            {canAllow && (
              <Button once size="small" title="Commands may then reach it too" onClick={() => attempt(allow(name))}>
                Allow for this {checkout.session ? 'session' : 'project'}
              </Button>
            )}
          </li>
        ))}
        {errors.length > 0 && (
          <li className="strip">
            <CircleAlert className="toned" data-tone="danger" />
            <span className="grow truncate" title={errors.join('\n')}>
              {count(errors.length, 'error')}: <code>{errors.at(-1)}</code>
            </span>
            <IconButton icon={MessageSquarePlus} label="Add the errors to the message" onClick={addErrors} />
          </li>
        )}
      </ul>
    </>
  );
}
