import type { LucideIcon } from 'lucide-react';
import { type ComponentType, createElement, Fragment } from 'react';
import type { EventOf } from '../../shared/events.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { Boundary } from './Boundary.tsx';

/** A component in a shared place. Lower `order` comes first; it renders `null` when it has nothing to show. */
export interface Slot<Props = object> {
  order: number;
  component: ComponentType<Props>;
}

/** A tab of the side pane, or a page of the settings. Give it a `lazy` component. */
export interface TabPage extends Slot {
  id: string;
  title: string;
  icon: LucideIcon;
}

export interface Pane extends TabPage {
  /** Stays mounted, though hidden, once it has been shown. */
  keepAlive?: boolean;
  /** Whether the current session has this tab. By default, all do. */
  when?(session?: SessionSummary): boolean;
}

/** Listed in the palette; with `slash`, also in the composer. What `run` throws is shown as a toast. */
export interface WindowCommand {
  title: string;
  icon?: LucideIcon;
  /** Such as `Mod+Shift+K`. */
  shortcut?: string;
  /** The name after the slash. It hides an engine command of the same name. */
  slash?: string;
  /** What may follow that name. */
  hint?: string;
  /** Whether it can run right now. */
  when?(): boolean;
  run(argument: string): unknown;
}

/** A completion of `@`, offered before the project's files. */
export interface Mention {
  name: string;
  description?: string;
  icon: LucideIcon;
}

export interface TurnProps {
  /** The `seq` of the turn's `turn_started`. */
  turn: number;
  end: EventOf<'turn_ended'>;
  /** No turn comes after it. */
  last: boolean;
}

export interface MessageProps {
  message: EventOf<'user'>;
}

/** Replaces the whole window, except the settings, while `useActive` returns true. */
export interface FullScreenView extends Slot {
  useActive(): boolean;
}

/** What a folder adds to the window, as the default export of its `feature.ts(x)`. That file loads at start. */
export interface Feature {
  panes?: Pane[];
  settingsPages?: TabPage[];
  fullScreenViews?: FullScreenView[];
  /** Rows above the message box. Give the root the class `strip`. */
  strips?: Slot[];
  /** Inside the message box, after the work and approval modes. */
  toolbarItems?: Slot[];
  /** On the status line under the message box. */
  statusItems?: Slot[];
  /** On the last line of a turn. */
  turnFooters?: Slot<TurnProps>[];
  /** Icon buttons beside a message of the user. */
  messageActions?: Slot<MessageProps>[];
  /** Draws a `checked` event in the conversation. */
  checkReports?: Slot<{ event: EventOf<'checked'> }>[];
  /** Always mounted: for dialogs that a command opens, and for listeners. */
  overlays?: Slot[];
  commands?: WindowCommand[];
  mentions?: ((workspace: string) => Promise<Mention[]>)[];
}

type Contributions = Required<Feature>;

let features: Feature[] = [];

/** Called once by the entry point, so that a feature may import anything without creating an import cycle. */
export function installFeatures(found: Feature[]) {
  features = found;
}

export function contributed<Kind extends keyof Feature>(kind: Kind): Contributions[Kind] {
  const order = (entry: object) => ('order' in entry ? Number(entry.order) : 0);
  return features
    .flatMap((feature): object[] => feature[kind] ?? [])
    .sort((one, other) => order(one) - order(other)) as Contributions[Kind];
}

/** Each slot has its own error boundary, so one failing feature does not hide the others. */
export function Slots<Props extends object>({ slots, props }: { slots: Slot<Props>[]; props?: Props }) {
  return createElement(
    Fragment,
    null,
    ...slots.map(({ component }) => createElement(Boundary, null, createElement(component, props))),
  );
}
