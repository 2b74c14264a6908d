import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { inUserWords } from '../../shared/tool-labels.ts';
import type { Tone } from './Chip.tsx';

export const toneIcons: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface CalloutProps {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}

/** A message in place: a problem, a warning or a result. */
export function Callout({ tone = 'neutral', action, children }: CalloutProps) {
  const Icon = toneIcons[tone];
  return (
    <div className="callout" data-tone={tone}>
      <Icon />
      <div className="callout-text">{typeof children === 'string' ? inUserWords(children) : children}</div>
      {action && <div className="row callout-action">{action}</div>}
    </div>
  );
}
