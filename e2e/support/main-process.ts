import type { ElectronApplication } from '@playwright/test';

/**
 * Runs a function in Electron's main process. The debugger may interrupt other code to run it, and then loses the result
 * if garbage is collected before that code ends. It is then run again, so it must be safe to repeat.
 */
export const inMain = (electron: ElectronApplication, code, argument?) =>
  electron.evaluate(code, argument).catch((error) => {
    if (!/garbage collected/.test(error.message)) throw error;
    return inMain(electron, code, argument);
  });

/** Runs JavaScript in a page, through Electron. Nothing, while there is no such page, or if it is left before it answers. */
export const inContents = (electron: ElectronApplication, type: 'window' | 'webview', source: string) =>
  inMain(
    electron,
    ({ webContents }, asked) => {
      const page = webContents.getAllWebContents().find((contents) => contents.getType() === asked.type);
      if (!page || page.isLoading()) return undefined;
      const late = new Promise((resolve) => setTimeout(resolve, 5000));
      return Promise.race([page.executeJavaScript(asked.source), late]);
    },
    { type, source },
  );

/** Runs JavaScript in the page that Preview shows. */
export const inPreview = ({ electron }, source: string) => inContents(electron, 'webview', source);
