import { X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type KeyboardEvent, type PointerEvent, useRef, useState } from 'react';
import { contributed, Slots } from '../app/features.ts';
import { closePane, openPane, useLayout } from '../state/layout.ts';
import { recall, remember } from '../state/memory.ts';
import { useCurrentSummary } from '../state/session-list.ts';
import { IconButton } from '../ui/Button.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import './side-pane.css';

/** The pane's width, in percent of the window's. */
const widths = { least: 25, usual: 46, most: 70, step: 2 };

function Splitter({ width, onResize }: { width: number; onResize(width: number): void }) {
  const drag = (event: PointerEvent) => {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) onResize(100 - (100 * event.clientX) / innerWidth);
  };
  const nudge = ({ key }: KeyboardEvent) => {
    if (key === 'ArrowLeft') onResize(width + widths.step);
    if (key === 'ArrowRight') onResize(width - widths.step);
  };
  return (
    <hr
      className="splitter"
      tabIndex={0}
      aria-label="Width of the side pane"
      aria-orientation="vertical"
      aria-valuemin={widths.least}
      aria-valuemax={widths.most}
      aria-valuenow={Math.round(width)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={nudge}
    />
  );
}

export function SidePane() {
  const session = useCurrentSummary();
  const tabs = contributed('panes').filter(({ when }) => when?.(session) ?? true);
  const open = useLayout(({ pane }) => (!pane || tabs.some(({ id }) => id === pane) ? pane : 'changes'));
  const [width, setWidth] = useState(recall<number>('paneWidth') ?? widths.usual);
  const visited = useRef(new Set<string | undefined>()).current.add(open);

  function resize(wanted: number) {
    const allowed = Math.min(Math.max(wanted, widths.least), widths.most);
    setWidth(allowed);
    remember('paneWidth', allowed);
  }

  if (!open && visited.size === 1) return null;
  return (
    <Tabs.Root asChild value={open ?? ''} onValueChange={openPane} activationMode="manual">
      <aside className="side-pane" aria-label="Side pane" hidden={!open} style={{ width: `${width}%` }}>
        <Splitter width={width} onResize={resize} />
        <div className="bar tab-bar">
          <Tabs.List className="tabs grow" aria-label="Panes">
            {tabs.map(({ id, title, icon: Icon }) => (
              <Tooltip key={id} text={title}>
                <Tabs.Trigger value={id} className="tab" aria-label={title}>
                  <Icon />
                  <span className="truncate">{title}</span>
                </Tabs.Trigger>
              </Tooltip>
            ))}
          </Tabs.List>
          <IconButton icon={X} label="Close side pane" shortcut="Mod+J" onClick={closePane} />
        </div>
        {tabs.map((pane) => (
          <Tabs.Content key={pane.id} value={pane.id} className="pane" forceMount hidden={pane.id !== open}>
            {(pane.id === open || (pane.keepAlive && visited.has(pane.id))) && <Slots slots={[pane]} />}
          </Tabs.Content>
        ))}
      </aside>
    </Tabs.Root>
  );
}
