import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

export function Details({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="extensions-fold small">
      <summary className="row muted">
        <ChevronRight />
        {title}
      </summary>
      {children}
    </details>
  );
}

export function LogDetails({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <Details title="Log">
      <div className="extensions-box extensions-log" role="log">
        <pre>{lines.join('\n')}</pre>
      </div>
    </Details>
  );
}
