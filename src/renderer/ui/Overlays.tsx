import { Popover as RadixPopover, Tooltip as RadixTooltip } from 'radix-ui';
import { createContext, type ReactElement, type ReactNode, use } from 'react';
import { shortcutLabel } from './keys.ts';

const landmark = Object.assign(document.createElement('section'), { ariaLabel: 'Menus and tips' });

/** Where menus and tooltips are drawn: in a landmark of their own, or in the dialog that hides all else. */
export const OverlayRoot = createContext<HTMLElement | null>(document.body.appendChild(landmark));

export function Keys({ shortcut }: { shortcut: string }) {
  return <kbd className="keys">{shortcutLabel(shortcut)}</kbd>;
}

export function Tooltip({ text, shortcut, children }: { text: ReactNode; shortcut?: string; children: ReactElement }) {
  return (
    <RadixTooltip.Root>
      {/* Focus that a closing menu or dialog hands back must not open the tooltip. */}
      <RadixTooltip.Trigger asChild onFocus={(event) => event.relatedTarget ?? event.preventDefault()}>
        {children}
      </RadixTooltip.Trigger>
      <RadixTooltip.Portal container={use(OverlayRoot)}>
        <RadixTooltip.Content className="tooltip" sideOffset={6} collisionPadding={8}>
          {text}
          {shortcut && <Keys shortcut={shortcut} />}
        </RadixTooltip.Content>
      </RadixTooltip.Portal>
    </RadixTooltip.Root>
  );
}

interface PopoverProps {
  trigger: ReactElement;
  /** Its accessible name. */
  label: string;
  open?: boolean;
  onOpenChange?(open: boolean): void;
  align?: 'start' | 'end';
  className?: string;
  children: ReactNode;
}

export function Popover({ trigger, label, align = 'start', className = '', children, ...state }: PopoverProps) {
  return (
    <RadixPopover.Root {...state}>
      <RadixPopover.Trigger asChild>{trigger}</RadixPopover.Trigger>
      <RadixPopover.Portal container={use(OverlayRoot)}>
        <RadixPopover.Content
          className={`popover ${className}`}
          aria-label={label}
          // Most are in the composer, where there is room only above.
          side="top"
          align={align}
          sideOffset={6}
          collisionPadding={8}
        >
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}
