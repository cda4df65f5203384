"""The ways in and out: Zulip, the terminal and MCP."""
