"""Setting moot up on a machine, and finding out why it does not work there."""
