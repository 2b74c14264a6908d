import { contextBridge, ipcRenderer } from 'electron';
import { type DesktopBridge, ipc } from '../shared/protocol/desktop.ts';

function listen<Message>(channel: string, receive: (message: Message) => void): () => void {
  const listener = (_: unknown, message: Message) => receive(message);
  ipcRenderer.on(channel, listener);
  return () => void ipcRenderer.off(channel, listener);
}

const bridge: DesktopBridge = {
  engine: {
    send: (message) => ipcRenderer.send(ipc.engine, message),
    listen: (receive) => listen(ipc.engine, receive),
  },
  chooseFolder: () => ipcRenderer.invoke(ipc.chooseFolder),
  preparePreview: (checkout) => ipcRenderer.invoke(ipc.preview, checkout),
  onMenu: (listener) => void listen(ipc.menu, listener),
  show: () => ipcRenderer.send(ipc.show),
};

contextBridge.exposeInMainWorld('tenon', bridge);
