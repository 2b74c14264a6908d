import { GitBranch } from 'lucide-react';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { focusPane } from '../frame/pane-focus.ts';
import { useCheckout, useOnDiskChange } from '../state/checkout.ts';
import { Button } from '../ui/Button.tsx';
import './branch.css';

export function Branch() {
  const { data, reload } = useRequest('shell/branch', useCheckout(), ['files/changed']);
  const branch = useLastAnswer(data);
  useOnDiskChange(reload);
  if (!branch) return null;
  return (
    <Button
      className="branch"
      variant="ghost"
      size="small"
      icon={GitBranch}
      title={`Branch: ${branch}`}
      onClick={() => focusPane('git')}
    >
      <span className="truncate">{branch}</span>
    </Button>
  );
}
