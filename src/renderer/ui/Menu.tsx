import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import { type ReactElement, type ReactNode, use } from 'react';
import { type ButtonProps, MenuButton } from './Button.tsx';
import type { Tone } from './Chip.tsx';
import { Keys, OverlayRoot } from './Overlays.tsx';

interface MenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'start', children }: MenuProps) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal container={use(OverlayRoot)}>
        <Radix.Content className="menu" align={align} sideOffset={4} collisionPadding={8}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface Entry {
  icon?: LucideIcon;
  description?: string;
  tone?: Tone;
}

function EntryText({ icon: Icon, description, children }: Entry & { children: ReactNode }) {
  return (
    <>
      {Icon && <Icon />}
      <div className="grow">
        {children}
        {description && <div className="small faint">{description}</div>}
      </div>
    </>
  );
}

interface MenuItemProps extends Entry {
  shortcut?: string;
  disabled?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ shortcut, disabled, onSelect, ...entry }: MenuItemProps) {
  return (
    <Radix.Item className="menu-item" data-tone={entry.tone} disabled={disabled} onSelect={() => onSelect()}>
      <EntryText {...entry} />
      {shortcut && <Keys shortcut={shortcut} />}
    </Radix.Item>
  );
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return <Radix.Label className="menu-label">{children}</Radix.Label>;
}

export function MenuSeparator() {
  return <Radix.Separator className="menu-separator" />;
}

export interface Option<Value extends string> extends Entry {
  value: Value;
  label: string;
}

interface SelectProps<Value extends string> extends Pick<ButtonProps, 'variant' | 'size' | 'disabled'> {
  /** What is being chosen. The button's accessible name is "label: current option". */
  label: string;
  value: Value;
  options: readonly Option<Value>[];
  onChange(value: NoInfer<Value>): void;
  /** A line under the options. */
  footer?: ReactNode;
}

export function Select<Value extends string>(props: SelectProps<Value>) {
  const { label, value, options, onChange, footer, variant = 'secondary', size = 'medium', disabled } = props;
  const current = options.find((option) => option.value === value);
  const shown = current?.label ?? value;
  const look = { variant, size, disabled, icon: current?.icon, tone: current?.tone };
  return (
    <Menu
      trigger={
        <MenuButton aria-label={`${label}: ${shown}`} {...look}>
          {shown}
        </MenuButton>
      }
    >
      <Radix.RadioGroup value={value}>
        {options.map((option) => (
          <Radix.RadioItem
            key={option.value}
            className="menu-item"
            value={option.value}
            onSelect={() => onChange(option.value)}
          >
            <EntryText {...option}>{option.label}</EntryText>
            <Check className="menu-check" />
          </Radix.RadioItem>
        ))}
      </Radix.RadioGroup>
      {footer && <MenuSeparator />}
      {footer && <MenuLabel>{footer}</MenuLabel>}
    </Menu>
  );
}
