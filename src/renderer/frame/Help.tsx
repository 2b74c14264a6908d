import { contributed } from '../app/features.ts';
import { useSlashCommands } from '../composer/slash.ts';
import { closeDialog, Dialog } from '../ui/Dialog.tsx';
import { Keys } from '../ui/Overlays.tsx';

const inComposer = [
  { title: 'Send, or queue during a run', shortcut: 'Enter' },
  { title: 'New line', shortcut: 'Shift+Enter' },
  { title: 'Next approval mode', shortcut: 'Shift+Tab' },
  { title: 'Mention a file, a folder or a bot', shortcut: '@' },
];

export default function Help() {
  const slashes = useSlashCommands(true);
  return (
    <Dialog wide title="Shortcuts and commands" onClose={closeDialog}>
      <dl className="help-list help-keys">
        {[...inComposer, ...contributed('commands')].map(
          ({ title, shortcut }) =>
            shortcut && (
              <div key={title} className="row">
                <dt className="grow truncate">{title}</dt>
                <dd>
                  <Keys shortcut={shortcut} />
                </dd>
              </div>
            ),
        )}
      </dl>
      <dl className="help-list">
        {slashes.map(({ name, description }) => (
          <div key={name} className="row">
            <dt className="mono help-slash">/{name}</dt>
            <dd className="grow muted">{description}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
