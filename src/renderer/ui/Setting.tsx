import type { ReactNode } from 'react';
import type { Layer } from '../../shared/settings/index.ts';
import { Chip } from './Chip.tsx';

const origins: Record<Layer, string | undefined> = {
  default: undefined,
  user: 'Your settings',
  project: 'This project',
  launch: 'Flag or environment',
  session: 'This session',
};

interface SectionProps {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

/** A titled box of rows. A line separates the children. */
export function SettingsSection({ title, description, action, children }: SectionProps) {
  return (
    <section className="stack">
      <header className="row">
        <div className="grow">
          <h2>{title}</h2>
          {description && <p className="small muted">{description}</p>}
        </div>
        {action}
      </header>
      <div className="panel setting-rows">{children}</div>
    </section>
  );
}

interface RowProps {
  label: ReactNode;
  description?: ReactNode;
  /** Where the value in effect comes from. */
  origin?: Layer;
  children?: ReactNode;
}

export function SettingRow({ label, description, origin = 'default', children }: RowProps) {
  return (
    <div className="setting-row">
      <div className="grow">
        <div className="row setting-label">
          {label}
          {origins[origin] && <Chip>{origins[origin]}</Chip>}
        </div>
        {description && <div className="small muted">{description}</div>}
      </div>
      {children && <div className="row setting-control">{children}</div>}
    </div>
  );
}
