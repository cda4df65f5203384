"""The Zulip channel. `bridge.Bridge` is the way in."""
