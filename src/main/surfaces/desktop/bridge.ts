import { type BrowserWindow, dialog, type WebFrameMain } from 'electron';
import { ipc } from '../../../shared/protocol/desktop.ts';
import type { Backend } from './backend.ts';
import { previewPartition } from './preview.ts';
import { bringToFront, page } from './window.ts';

/** Answers the page, whose first requests may come before the engine has started. */
export function bridge(window: BrowserWindow, backend: () => Promise<Backend>): void {
  const contents = window.webContents;
  const fromPage = ({ senderFrame }: { senderFrame: WebFrameMain | null }) =>
    senderFrame === contents.mainFrame && senderFrame.url.startsWith(page);

  async function connect() {
    let deliver = (_message: unknown) => {};
    const hangUp = (await backend()).serve({
      send: (answer) => contents.send(ipc.engine, JSON.stringify(answer)),
      listen(listener) {
        deliver = listener;
        return () => {};
      },
    });
    return { deliver, hangUp };
  }

  /** Each load of the page is a new client, as its request ids start again. */
  let connection: ReturnType<typeof connect> | undefined;
  const disconnect = () => {
    void connection?.then(({ hangUp }) => hangUp());
    connection = undefined;
  };

  contents.ipc.on(ipc.engine, async (event, json: string) => {
    if (!fromPage(event)) return;
    connection ??= connect();
    (await connection).deliver(JSON.parse(json));
  });
  contents.ipc.on(ipc.show, (event) => fromPage(event) && bringToFront(window));
  contents.ipc.handle(ipc.chooseFolder, async (event) =>
    fromPage(event)
      ? (await dialog.showOpenDialog(window, { properties: ['openDirectory', 'createDirectory'] })).filePaths[0]
      : undefined,
  );
  contents.ipc.handle(ipc.preview, async (event, checkout) =>
    fromPage(event) ? previewPartition(await (await backend()).previewProxy(checkout)) : undefined,
  );
  contents.on(
    'did-start-navigation',
    ({ isMainFrame, isSameDocument, url }) => isMainFrame && !isSameDocument && url === page && disconnect(),
  );
  contents.on('destroyed', disconnect);
  contents.on('render-process-gone', async (_, { reason }) => {
    disconnect();
    if (reason === 'clean-exit' || reason === 'launch-failed') return;
    (await backend()).engine.notices.push({
      level: 'warning',
      text: 'The window crashed and was reloaded. Your sessions kept running, and nothing was lost.',
    });
    contents.reload();
  });
}
