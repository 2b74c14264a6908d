import { ChevronDown, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import type { Tone } from './Chip.tsx';
import { Tooltip } from './Overlays.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
  size?: 'small' | 'medium';
  icon?: LucideIcon;
  /** Colours a ghost button. */
  tone?: Tone;
  /** Ignores the second half of a double click, which was meant for the button that was here before. */
  once?: boolean;
}

export function Button(props: ButtonProps) {
  const { variant = 'secondary', size, icon: Icon, tone, once, onClick, className = '', ...rest } = props;
  return (
    <button
      type="button"
      {...rest}
      className={`button ${className}`}
      data-variant={variant}
      data-size={size}
      data-tone={tone}
      onClick={(event) => (once && event.detail > 1) || onClick?.(event)}
    >
      {Icon && <Icon />}
      {rest.children}
    </button>
  );
}

interface IconButtonProps extends ButtonProps {
  icon: LucideIcon;
  /** Its accessible name and its tooltip. */
  label: string;
  shortcut?: string;
}

export function IconButton({ label, shortcut, className = '', ...rest }: IconButtonProps) {
  return (
    <Tooltip text={label} shortcut={shortcut}>
      <Button variant="ghost" size="small" aria-label={label} className={`icon-button ${className}`} {...rest} />
    </Tooltip>
  );
}

/** The trigger of a menu or popover that shows a current value. */
export function MenuButton({ children, className = '', ...rest }: ButtonProps) {
  return (
    <Button variant="ghost" size="small" className={`menu-button ${className}`} {...rest}>
      <span className="truncate">{children}</span>
      <ChevronDown className="chevron" />
    </Button>
  );
}
