import { Tooltip } from 'radix-ui';
import type { ReactNode } from 'react';
import { Boundary } from '../app/Boundary.tsx';
import { contributed, type FullScreenView, Slots } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { Sidebar } from '../sessions/Sidebar.tsx';
import { useLayout } from '../state/layout.ts';
import { useDialog } from '../ui/Dialog.tsx';
import { Toasts } from './Toasts.tsx';
import { Workbench } from './Workbench.tsx';
import './frame.css';

const Settings = lazy(() => import('../settings/Settings.tsx'));

function ViewOr({ view, children }: { view: FullScreenView; children: ReactNode }) {
  const { useActive } = view;
  if (!useActive()) return children;
  return (
    <div className="screen">
      <Slots slots={[view]} />
    </div>
  );
}

/** Laid out unseen while the engine starts. The first real frame then finds fonts and code ready. */
export function WarmUp() {
  return (
    <Tooltip.Provider>
      <div className="layer" inert>
        <Sidebar />
      </div>
    </Tooltip.Provider>
  );
}

export function App() {
  const inSettings = useLayout(({ settingsPage }) => settingsPage !== undefined);
  const { dialog } = useDialog();
  return (
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <div className="layers">
        {/* It stays mounted under the settings, and so keeps its scroll position and its terminals. */}
        <div className="layer" inert={inSettings}>
          <Boundary>
            {contributed('fullScreenViews').reduceRight(
              (inner, view) => (
                <ViewOr view={view}>{inner}</ViewOr>
              ),
              <Workbench />,
            )}
          </Boundary>
        </div>
        {inSettings && <Settings />}
      </div>
      {dialog}
      <Slots slots={contributed('overlays')} />
      <Toasts />
    </Tooltip.Provider>
  );
}
