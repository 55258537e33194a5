import { Component, type ReactNode } from "react";
import { Button, Notice } from "../ui/controls";

/** Keeps an error in one panel from blanking the whole Studio. */
export class Boundary extends Component<{ children: ReactNode }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    const retry = (
      <Button small onClick={() => this.setState({ failed: false })}>
        Try again
      </Button>
    );
    return (
      <div className="pb-pad">
        <Notice tone="bad" actions={retry}>
          This panel could not be drawn. The plan is not affected.
        </Notice>
      </div>
    );
  }
}
