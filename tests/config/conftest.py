from tests.support.owner import moot, owner, save

__all__ = ["moot", "owner", "save"]
