import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { useNavigation } from '../state/navigation.ts';

/** Kept outside the rows, which are unmounted when they scroll out of sight. */
const useFolds = create<Record<string, boolean>>(() => ({}));

useNavigation.subscribe(() => useFolds.setState({}, true));

export function unfold(id: string) {
  useFolds.setState({ [id]: true });
}

/** `initially` applies until the user opens or closes it. */
export function useFold(id: string, initially = false): [open: boolean, toggle: () => void] {
  const open = useFolds((folds) => folds[id]) ?? initially;
  return [open, () => useFolds.setState({ [id]: !open })];
}

interface FoldProps {
  id: string;
  icon: ReactNode;
  label: ReactNode;
  /** After the label. */
  extra?: ReactNode;
  initially?: boolean;
  children: ReactNode;
}

/** A single line that expands to show its children. */
export function Fold({ id, icon, label, extra, initially, children }: FoldProps) {
  const [open, toggle] = useFold(id, initially);
  return (
    <div>
      <button type="button" className="fold" aria-expanded={open} onClick={toggle}>
        {icon}
        <span className="truncate">{label}</span>
        {extra}
        <ChevronRight className="fold-arrow" />
      </button>
      {open && <div className="fold-body stack">{children}</div>}
    </div>
  );
}
