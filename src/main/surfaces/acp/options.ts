import type { SessionConfigOption, SessionConfigSelectOption, SessionModeState } from '@agentclientprotocol/sdk';
import { UsageError } from '../../../shared/errors.ts';
import { approvalModes, workModes } from '../../../shared/modes.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { Editor } from './editor.ts';

/** An editor has one list of modes. The first three are build mode with that approval mode. */
const availableModes = [
  { id: 'manual', name: 'Manual', description: 'Asks before each edit and command' },
  { id: 'scoped', name: 'Scoped', description: 'Edits files, and asks before commands' },
  { id: 'auto', name: 'Auto', description: 'Edits files and runs commands in the sandbox' },
  { id: 'plan', name: 'Plan', description: 'Reads and plans, and changes nothing' },
  { id: 'assess', name: 'Assess', description: 'Reads and runs the tests, and changes nothing' },
];

function patchFor(option: string, value: string) {
  if (option === 'model') return { model: value };
  if (option !== 'mode') throw new UsageError(`There is no option "${option}".`);
  if (approvalModes.some((mode) => mode === value)) return { mode: 'build', approval: value };
  if (workModes.some((mode) => mode === value)) return { mode: value };
  throw new UsageError(`"${value}" is not a mode; choose from ${availableModes.map(({ id }) => id).join(', ')}.`);
}

/** A session's mode and model, as the editor's menus show them. */
export class SessionOptions {
  private models: SessionConfigSelectOption[] = [];
  /** What the editor was last told. */
  private shown?: { mode: string; options: string };

  constructor(
    private readonly tenon: Client,
    private readonly editor: Editor,
  ) {}

  async current(): Promise<{ modes: SessionModeState; configOptions: SessionConfigOption[] }> {
    const { workspace, session } = this.editor.place;
    const { mode, approval, model } = (await this.tenon.request('settings/get', { workspace, session })).settings;
    const currentModeId = mode === 'build' ? approval : mode;
    const modes = availableModes.map(({ id, ...rest }) => ({ value: id, ...rest }));
    const configOptions: SessionConfigOption[] = [
      { id: 'mode', name: 'Mode', category: 'mode', type: 'select', currentValue: currentModeId, options: modes },
    ];
    if (model) {
      const listed = this.models.some(({ value }) => value === model);
      const options = listed ? this.models : [{ value: model, name: model }, ...this.models];
      configOptions.push({
        id: 'model',
        name: 'Model',
        category: 'model',
        type: 'select',
        currentValue: model,
        options,
      });
    }
    this.shown ??= { mode: currentModeId, options: JSON.stringify(configOptions) };
    return { modes: { currentModeId, availableModes }, configOptions };
  }

  async set(option: string, value: string) {
    await this.tenon.request('sessions/configure', {
      session: this.editor.place.session,
      patch: patchFor(option, value),
    });
    return { configOptions: await this.tellChanges() };
  }

  /** Listing the models may take a while, so they follow the session's start. */
  async listModels(): Promise<void> {
    const providers = await this.tenon.request('models/list', { workspace: this.editor.place.workspace });
    this.models = providers.flatMap(({ label, models }) =>
      models.map(({ id, value }) => ({ value, name: id, description: label })),
    );
    await this.tellChanges();
  }

  /** For when the settings may have changed. */
  announce(): void {
    if (this.shown) this.tellChanges().catch(() => {});
  }

  private async tellChanges(): Promise<SessionConfigOption[]> {
    const { modes, configOptions } = await this.current();
    const { currentModeId } = modes;
    const options = JSON.stringify(configOptions);
    if (currentModeId !== this.shown?.mode) this.editor.send({ sessionUpdate: 'current_mode_update', currentModeId });
    if (options !== this.shown?.options) this.editor.send({ sessionUpdate: 'config_option_update', configOptions });
    this.shown = { mode: currentModeId, options };
    await this.editor.sent();
    return configOptions;
  }
}
