"""Starting and stopping Ray, so that it contacts nothing."""
