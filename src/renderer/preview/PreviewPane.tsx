import { AppWindow, ExternalLink as ExternalIcon } from 'lucide-react';
import { useState } from 'react';
import { desktop } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { checkoutId, useCheckout } from '../state/checkout.ts';
import { useLayout } from '../state/layout.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Select } from '../ui/Menu.tsx';
import { openPreview, usePreview } from './actions.ts';
import { openOutside, PageView } from './PageView.tsx';
import './preview.css';

/** A frame in a browser tab could not be held to the `hosts` rules, so there the page gets a tab of its own. */
function OwnTab({ urls }: { urls: string[] }) {
  const buttons = urls.map((url) => (
    <Button key={url} icon={ExternalIcon} onClick={() => openOutside(url)}>
      Open {new URL(url).host}
    </Button>
  ));
  return (
    <EmptyState icon={AppWindow} title="Open the page in a new tab" action={buttons}>
      Only the desktop app can show it here. In a tab of its own, your rules for hosts do not apply to it.
    </EmptyState>
  );
}

export default function PreviewPane() {
  const checkout = useCheckout();
  const { data: jobs, error } = useRequest('shell/jobs', checkout, ['shell/jobsChanged']);
  const chosen = usePreview(({ url }) => url);
  const visible = useLayout(({ pane }) => pane === 'preview');
  const urls = (jobs ?? []).flatMap(({ state, links }) => (state === 'running' ? links.map(({ url }) => url) : []));
  const url = urls.find((each) => each === chosen) ?? urls[0];
  // The pane stays mounted while it is hidden, and must not load a page that nobody has looked at.
  const page = url && `${checkoutId(checkout)} ${url}`;
  const [seen, setSeen] = useState<string>();
  if (visible && seen !== page) setSeen(page);

  if (!jobs && !error) return null;
  if (!url) {
    return (
      <EmptyState icon={AppWindow} title="No page to preview">
        {error ?? 'Ask for the dev server to be started. Its page appears here as soon as it listens.'}
      </EmptyState>
    );
  }
  if (!desktop) return <OwnTab urls={urls} />;
  const options = urls.map((value) => ({ value, label: `Port ${new URL(value).port}` }));
  const picker = urls.length > 1 && (
    <Select label="Server" variant="ghost" size="small" value={url} options={options} onChange={openPreview} />
  );
  return seen === page && <PageView key={page} checkout={checkout} start={url} picker={picker} />;
}
