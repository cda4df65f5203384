"""Web addresses that carry a user name and a password, which must be used but never shown."""

import re

_LOGIN = re.compile(r"(https?://)[^\s/?#]*@", re.IGNORECASE)


def without_logins(text: str) -> str:
    return _LOGIN.sub(r"\1", text)
