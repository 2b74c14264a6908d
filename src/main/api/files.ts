import { fileRequests } from '../../shared/protocol/files.ts';
import { listEntries, openForEditor, planSave, readForUser } from '../checkout/files/editor.ts';
import { filesOf } from '../checkout/files/files.ts';
import { historyOf } from '../checkout/history/history.ts';
import { quickOpenOf } from '../code/search/quick-open.ts';
import { checkoutOf, preparedCheckoutOf, subject } from './subject.ts';

/** A language server may have to start first. */
const timeLimit = () => AbortSignal.timeout(120_000);

export default subject(fileRequests, {
  'files/list': async (params, engine) => listEntries((await checkoutOf(params, engine)).checkout, params.path),
  'files/index': async (params, engine) =>
    void (await quickOpenOf((await checkoutOf(params, engine)).checkout).refresh()),
  'files/find': async (params, engine) => quickOpenOf((await checkoutOf(params, engine)).checkout).find(params.query),
  'files/locate': async (params, engine) =>
    quickOpenOf((await checkoutOf(params, engine)).checkout).locate(params.path),
  'files/read': async (params, engine) => openForEditor((await checkoutOf(params, engine)).checkout, params.path),

  async 'files/save'(params, engine) {
    const { checkout } = await checkoutOf(params, engine);
    const { result, change } = await planSave(checkout, params);
    if (change) await historyOf(checkout).write({ kind: 'user', title: `Saved ${change.path}` }, [change]);
    return result;
  },

  async 'files/problems'(params, engine) {
    const { checkout, settings } = await preparedCheckoutOf(params, engine);
    if (!settings.diagnostics || settings.disable.includes('lsp')) return { state: 'none' } as const;
    const { problemsIn } = await import('../code/lsp/editor.ts');
    const { path } = await filesOf(checkout).resolve(params.path);
    return problemsIn(checkout, { path, text: params.text }, timeLimit());
  },

  async 'files/definition'(params, engine) {
    const { checkout, settings } = await preparedCheckoutOf(params, engine);
    const { definitionsAt } = await import('../code/lsp/editor.ts');
    const { path, inProject } = await readForUser(checkout, params.path, 0);
    if (!inProject) throw new Error('Definitions are followed only from files of the project.');
    return definitionsAt(checkout, { ...params, path }, timeLimit(), !settings.disable.includes('lsp'));
  },

  async 'files/openInEditor'(params, engine) {
    const { checkout } = await checkoutOf(params, engine);
    const { openInUserEditor } = await import('../project/user-editor.ts');
    const { absolute } = await readForUser(checkout, params.path, 0);
    await openInUserEditor(engine.config, checkout, { ...params, path: absolute });
  },
});
