import { modelParts } from '../../shared/model-names.ts';
import { lazy } from '../app/lazy.ts';
import { useSettings } from '../state/settings.ts';
import { MenuButton } from '../ui/Button.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { showPicker, usePicker } from './choice.ts';
import './models.css';

const ModelMenu = lazy(() => import('./ModelMenu.tsx'));

export function ModelPicker() {
  const { settings } = useSettings();
  const { model, baseUrl, reasoningEffort } = settings;
  const { open } = usePicker();
  const { name: short, provider } = modelParts(settings);
  const name = short || (baseUrl ? "Server's model" : 'No model');
  const details = [provider, reasoningEffort && `effort ${reasoningEffort}`].filter(Boolean).join(' · ');
  const trigger = (
    <MenuButton
      className="models-trigger"
      aria-description={details}
      aria-label={`Model: ${name}`}
      tone={model || baseUrl ? undefined : 'warning'}
    >
      {name}
      {details && <span className="faint"> · {details}</span>}
    </MenuButton>
  );
  return (
    <Popover label="Models" className="models-menu" open={open} onOpenChange={showPicker} trigger={trigger}>
      <ModelMenu />
    </Popover>
  );
}
