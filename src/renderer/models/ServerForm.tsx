import { useEffect, useRef, useState } from 'react';
import { appOwner } from '../../shared/drafts.ts';
import { duration } from '../../shared/format.ts';
import { presetNamed, presets } from '../../shared/presets.ts';
import type { Result } from '../../shared/protocol/index.ts';
import type { ListedModel } from '../../shared/protocol/models.ts';
import type { WireFormat } from '../../shared/settings/models.ts';
import { client } from '../app/client.ts';
import { useDefaults } from '../state/settings.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { toast } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Field, Input, Switch } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { setDefaultModel } from './choice.ts';
import { ModelField } from './ModelField.tsx';
import { SignInControls } from './SignIn.tsx';
import { useTask } from './use-task.ts';

export interface ServerChoice {
  /** Empty for a server that is named after its address. */
  name: string;
  label: string;
  baseUrl: string;
  detail?: string;
  /** It needs nothing typed: its key is known, or it was found running. */
  ready?: boolean;
  /** It is saved already and is being changed. */
  saved?: boolean;
  hasKey?: boolean;
}

const formats = [
  { value: 'auto', label: 'Automatic', description: "The provider's own, or else Chat Completions" },
  { value: 'chat', label: 'Chat Completions' },
  { value: 'responses', label: 'Responses' },
  { value: 'anthropic', label: 'Anthropic Messages' },
  { value: 'gemini', label: 'Gemini' },
  { value: 'vertex', label: 'Vertex AI' },
  { value: 'bedrock', label: 'Bedrock Converse' },
] as const;

/** What is used when these get no key. */
const cloudLogins: Record<string, string> = {
  bedrock: 'Leave it empty to use your AWS credentials',
  vertex: 'Leave it empty to use your gcloud login',
};

function Tested({ callsTools, milliseconds }: Result<'models/test'>) {
  const took = `Connected in ${duration(milliseconds)}`;
  return callsTools ? (
    <Callout tone="success">{took}, and the model called a tool.</Callout>
  ) : (
    <Callout tone="warning">{took}, but the model did not call the test tool. Tenon needs one that can.</Callout>
  );
}

export function ServerForm({ source, onDone }: { source: ServerChoice; onDone?(): void }) {
  const { providers, model: defaultModel } = useDefaults().settings;
  const draftKey = `provider.${source.saved ? 'edit' : 'add'}.${source.name}.${source.baseUrl}`;
  const [draft = {}, setDraft] = useStoredDraft<{ baseUrl?: string; model?: string }>(appOwner, draftKey);
  const { baseUrl = source.baseUrl, model: typedModel } = draft;
  const [keepsKey, setKeepsKey] = useState(true);
  const [key, setKey] = useState('');
  const [api, setApi] = useState<WireFormat | undefined>(source.saved ? providers[source.name]?.api : undefined);
  const [workspaceId, setWorkspaceId] = useState<string>();
  const [signedIn, setSignedIn] = useState(false);
  const list = useTask<ListedModel[]>();
  const action = useTask<Result<'models/test'> | undefined>();

  const moved = Boolean(source.hasKey) && !key && baseUrl.trim() !== source.baseUrl;
  const server = { name: source.name, baseUrl, api, key: key || undefined, keepKey: moved && keepsKey, workspaceId };
  const inUse = defaultModel?.startsWith(`${source.name}:`) ? defaultModel.slice(source.name.length + 1) : '';
  const onlyModel = list.result?.length === 1 ? list.result[0]?.id : undefined;
  const model = typedModel ?? (source.saved ? inUse : onlyModel) ?? '';
  const preset = presetNamed(source.name);
  const variable = preset?.keyVariables?.[0];
  const withAccount = presets.find((each) => each.account && each.baseUrl === baseUrl.trim());
  const cloudLogin = cloudLogins[source.name];
  const ready = source.ready || signedIn || Boolean(cloudLogin);
  const asksForWorkspace =
    workspaceId !== undefined || `${list.error} ${action.error}`.includes('anthropic-workspace-id');
  const complete = Boolean(baseUrl.trim() && model.trim());

  // The list is asked for when a field is left, so that no key goes to a half-typed address. A saved key goes to a
  // new address only with Save or Test connection.
  const browsed = useRef('');
  const browse = (typed = server) => {
    const asked = JSON.stringify(typed);
    if (!typed.baseUrl.trim() || typed.keepKey || (variable && !typed.key && !ready)) return;
    if (asked !== browsed.current || list.error) void list.run(() => client.request('models/browse', typed));
    browsed.current = asked;
  };
  useEffect(() => {
    if (ready && !browsed.current && (signedIn || baseUrl === source.baseUrl)) browse();
  });

  const edit = (set: (text: string) => void) => (text: string) => {
    set(text);
    action.clear();
  };

  async function save() {
    const saved = await client.request('models/save', { ...server, replace: source.saved });
    if (key && saved.key?.kind === 'file') {
      toast(
        `No keychain was available, so the key is stored unencrypted in ${saved.key.path}. Only your account can read it.`,
        'warning',
      );
    }
    if (!source.saved || (model.trim() && model.trim() !== inUse))
      await setDefaultModel(`${saved.name}:${model.trim()}`);
    setDraft(undefined);
    onDone?.();
    return undefined;
  }

  return (
    <form
      className="stack models-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (complete || source.saved) void action.run(save);
        else browse();
      }}
    >
      <div className="row">
        <h2 className="grow truncate">{source.label}</h2>
        <Select
          label="API format"
          variant="ghost"
          size="small"
          value={api ?? 'auto'}
          options={formats}
          onChange={(format) => {
            const next = format === 'auto' ? undefined : format;
            setApi(next);
            browse({ ...server, api: next });
          }}
        />
      </div>
      <Field label="Server address">
        <Input
          value={baseUrl}
          placeholder={source.name === 'azure' ? 'https://RESOURCE.openai.azure.com' : 'https://api.example.com/v1'}
          onChange={({ target }) => edit((typed) => setDraft({ ...draft, baseUrl: typed }))(target.value)}
          onBlur={() => browse()}
        />
      </Field>
      {withAccount?.account && (
        <SignInControls
          name={withAccount.name}
          account={withAccount.account}
          onSignedIn={() => {
            browsed.current = '';
            setKey('');
            setSignedIn(true);
          }}
        />
      )}
      <Field label="API key">
        <Input
          type="password"
          value={key}
          placeholder={
            source.hasKey && (!moved || keepsKey)
              ? 'Unchanged'
              : source.saved || !variable
                ? 'If the server needs one'
                : source.ready
                  ? source.detail
                  : signedIn
                    ? 'Not needed'
                    : (cloudLogin ?? `Paste it here, or set ${variable}`)
          }
          onChange={({ target }) => edit(setKey)(target.value)}
          onBlur={() => browse()}
        />
      </Field>
      {moved && (
        <div className="row small">
          <span className="grow muted">
            {keepsKey ? 'The saved key goes to the new address.' : 'The saved key will be deleted.'}
          </span>
          <Switch label="Keep the saved key" checked={keepsKey} onChange={setKeepsKey} />
        </div>
      )}
      {asksForWorkspace && (
        <Field label="Workspace ID">
          <Input
            value={workspaceId ?? ''}
            placeholder="wrkspc_…"
            onChange={({ target }) => edit(setWorkspaceId)(target.value)}
            onBlur={() => browse()}
          />
        </Field>
      )}
      <ModelField
        value={model}
        onChange={edit((typed) => setDraft({ ...draft, model: typed }))}
        hint={source.saved ? 'Choosing one makes it the default for new sessions.' : undefined}
        models={list.result}
        loading={list.busy}
        problem={list.error}
      />
      <div role="status" className="models-outcome">
        {action.error && <Callout tone="danger">{action.error}</Callout>}
        {action.result && <Tested {...action.result} />}
      </div>
      <div className="row models-actions">
        {action.busy && <Spinner />}
        <Button
          disabled={!complete || action.busy}
          onClick={() => action.run(() => client.request('models/test', { ...server, model }))}
        >
          Test connection
        </Button>
        {/* It stays enabled without a model, so that Enter in a field fetches the list. */}
        <Button type="submit" variant="primary" disabled={!baseUrl.trim()}>
          {source.saved ? 'Save' : complete ? 'Use this model' : 'List models'}
        </Button>
      </div>
    </form>
  );
}
