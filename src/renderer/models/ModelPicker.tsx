import { lazy } from '../app/lazy.ts';
import { useSettings } from '../state/settings.ts';
import { MenuButton } from '../ui/Button.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { shortName, showPicker, useModelScreens } from './choice.ts';
import './models.css';

const ModelMenu = lazy(() => import('./ModelMenu.tsx'));

export function ModelPicker() {
  const { model, baseUrl, providers } = useSettings().settings;
  const open = useModelScreens((screens) => screens.picking);
  const name = model ? shortName(model, providers) : baseUrl ? "Server's model" : 'No model';
  const trigger = (
    <MenuButton aria-label={`Model: ${name}`} tone={model || baseUrl ? undefined : 'warning'}>
      {name}
    </MenuButton>
  );
  return (
    <Popover label="Models" className="models-menu" open={open} onOpenChange={showPicker} trigger={trigger}>
      <ModelMenu />
    </Popover>
  );
}
