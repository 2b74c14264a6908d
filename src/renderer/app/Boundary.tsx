import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';

/** Shows an error in place of a component that fails to render, so that the rest of the window still works. */
export class Boundary extends Component<{ children?: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { problem: messageOf(error) };
  }

  override render() {
    if (this.state.problem === undefined) return this.props.children;
    const reload = (
      <Button size="small" onClick={() => location.reload()}>
        Reload window
      </Button>
    );
    return (
      <Callout tone="danger" action={reload}>
        This could not be shown: {this.state.problem}
      </Callout>
    );
  }
}
