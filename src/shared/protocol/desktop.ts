/** What the native menu can ask of the window. */
export type MenuAction = 'openFolder' | 'newSession' | 'settings' | 'palette' | 'find' | 'toggleSidebar' | 'togglePane';

/** The requests that only the desktop app answers. They travel beside the engine's. */
export interface DesktopBridge {
  /** Messages cross as JSON text, which is copied far more quickly than objects are. */
  engine: { send(json: string): void; listen(receive: (json: string) => void): () => void };
  /** The native folder dialog. */
  chooseFolder(): Promise<string | undefined>;
  /** Sets up a profile for the checkout's Preview, and gives the `partition` that a `<webview>` must have. */
  preparePreview(checkout: { workspace: string; session?: string }): Promise<string | undefined>;
  onMenu(listener: (action: MenuAction) => void): void;
  /** Brings the window to the front, as after a click on a notification. */
  show(): void;
}

export const ipc = {
  engine: 'tenon:engine',
  chooseFolder: 'tenon:choose-folder',
  preview: 'tenon:preview',
  menu: 'tenon:menu',
  show: 'tenon:show',
} as const;
