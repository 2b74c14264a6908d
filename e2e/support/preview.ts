import type { App } from './app.ts';

/** Runs JavaScript in the page that Preview shows. Nothing, while there is none. */
export function inPreview({ electron }: App, code: string) {
  return electron?.evaluate(({ webContents }, source) => {
    const page = webContents.getAllWebContents().find((contents) => contents.getType() === 'webview');
    return page?.isLoading() ? undefined : page?.executeJavaScript(source);
  }, code);
}
