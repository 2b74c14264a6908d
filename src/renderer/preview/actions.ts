import { create } from 'zustand';
import { openPane } from '../state/layout.ts';

/** The link that the user chose. Without one, or while no job serves it, Preview shows the first. */
export const usePreview = create<{ url?: string }>(() => ({}));

export function openPreview(url?: string) {
  if (url) usePreview.setState({ url });
  openPane('preview');
}
