import { LogOut, Pencil, Plus, RefreshCw, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../shared/format.ts';
import type { KeyPlace, ProviderView } from '../../shared/protocol/models.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { client } from '../app/client.ts';
import { useDefaults } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Dialog, Modal } from '../ui/Dialog.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { ServerForm } from './ServerForm.tsx';
import { Setup } from './Setup.tsx';

function KeyNote({ place, secret }: { place: KeyPlace; secret: 'Key' | 'Token' }) {
  if (place.kind !== 'file')
    return (
      <div>
        {secret} from {place.kind === 'keychain' ? 'the keychain' : place.name}
      </div>
    );
  return (
    <div className="toned" data-tone="warning">
      {secret} stored unencrypted in {place.path}
    </div>
  );
}

function Facts({ provider: { baseUrl, key: place, account, problem } }: { provider: ProviderView }) {
  return (
    <>
      <div>{baseUrl ?? 'Built-in llama.cpp runtime'}</div>
      {account && <div>Signed in to {account}</div>}
      {place && <KeyNote place={place} secret={account ? 'Token' : 'Key'} />}
      {problem && (
        <div className="toned" data-tone="danger">
          {inUserWords(problem)}
        </div>
      )}
    </>
  );
}

/** A vendor's usual variable and a sign-in belong to the vendor's address, so they cannot move to another. */
function hasOwnKey({ name, key, account }: ProviderView, { providers }: Settings): boolean {
  return key !== undefined && !account && (key.kind !== 'variable' || key.name === providers[name]?.keyVariable);
}

type Open = { kind: 'add' } | { kind: 'edit' | 'remove'; provider: ProviderView };

export function Providers({ listed, reload }: { listed?: ProviderView[]; reload(): void }) {
  const { settings, origins } = useDefaults();
  const [open, setOpen] = useState<Open>();
  const close = () => {
    setOpen(undefined);
    reload();
  };
  const remove = (name: string) => attempt(client.request('models/remove', { name }).then(close));
  const signOut = (account = '') => attempt(client.request('models/signOut', { name: account }).then(reload));
  const actions = (
    <>
      <IconButton icon={RefreshCw} label="Check again" onClick={reload} />
      <Button icon={Plus} onClick={() => setOpen({ kind: 'add' })}>
        Add provider
      </Button>
    </>
  );
  return (
    <>
      <SettingsSection
        title="Providers"
        description="A key is sent only to the address it was saved for."
        action={actions}
      >
        {!listed && <SettingRow label={<Spinner />} />}
        {listed?.length === 0 && (
          <SettingRow
            label="None yet"
            description="Add a provider, a server of your own, or a model that runs on this computer."
          />
        )}
        {listed?.map((provider) => (
          <SettingRow
            key={provider.name}
            label={provider.label}
            description={<Facts provider={provider} />}
            origin={provider.name ? undefined : origins.baseUrl}
          >
            {provider.problem ? (
              <Chip tone="danger">Not listed</Chip>
            ) : (
              <Chip>{count(provider.models.length, 'model')}</Chip>
            )}
            {provider.account && (
              <IconButton
                icon={LogOut}
                label={`Sign out of ${provider.account}`}
                onClick={() => signOut(provider.account)}
              />
            )}
            {Object.hasOwn(settings.providers, provider.name) && (
              <>
                <IconButton
                  icon={Pencil}
                  label={`Edit ${provider.label}`}
                  onClick={() => setOpen({ kind: 'edit', provider })}
                />
                <IconButton
                  icon={Trash2}
                  label={`Remove ${provider.label}`}
                  onClick={() => setOpen({ kind: 'remove', provider })}
                />
              </>
            )}
          </SettingRow>
        ))}
      </SettingsSection>
      {open?.kind === 'add' && (
        <Modal label="Add a provider" wide onClose={close}>
          <div className="models-frame">
            <Setup onDone={close} />
          </div>
        </Modal>
      )}
      {open?.kind === 'edit' && (
        <Modal label={`Edit ${open.provider.label}`} onClose={close}>
          <div className="models-frame models-pane">
            <ServerForm
              source={{
                ...open.provider,
                baseUrl: open.provider.baseUrl ?? '',
                ready: true,
                saved: true,
                hasKey: hasOwnKey(open.provider, settings),
              }}
              onDone={close}
            />
          </div>
        </Modal>
      )}
      {open?.kind === 'remove' && (
        <Dialog
          title={`Remove ${open.provider.label}?`}
          onClose={close}
          onSubmit={() => remove(open.provider.name)}
          actions={
            <>
              <Button onClick={close}>Cancel</Button>
              <Button type="submit" variant="danger">
                Remove
              </Button>
            </>
          }
        >
          <p className="muted">
            Its saved key or sign-in is deleted too. Its sessions stay, and wait for you to choose another model.
          </p>
        </Dialog>
      )}
    </>
  );
}
