"""The ways in and out: chat commands, Zulip, the terminal and MCP."""
