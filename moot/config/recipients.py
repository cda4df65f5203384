"""Telling the owner which other machines get a thread's prompts."""

import ipaddress
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from moot.config.ray_config import RayConfig
from moot.deliberation.bench import Seat

OPENING = "Prompts, with what they quote of your notes and files, go to"


def recipient_notices(seats: Sequence[Seat], ray: RayConfig) -> list[str]:
    """Empty if every prompt stays on this machine."""
    placed = {name.lower(): label for name, label in ray.placement.items()} if ray.address else {}
    recipients = defaultdict(list)
    for seat in seats:
        if seat.model.kind == "server":
            server = urlsplit(seat.model.source)
            if not _is_this_machine(server.hostname or ""):
                recipients[server.netloc.rpartition("@")[2]].append(seat.name)
            # Ollama passes a request for such a tag on to its makers.
            if server.fragment.endswith((":cloud", "-cloud")):
                recipients["ollama.com"].append(seat.name)
        if label := placed.get(seat.name.lower()):
            recipients[f"the cluster's nodes labelled {label}"].append(seat.name)
    named = [f"{machine} ({', '.join(names)})" for machine, names in recipients.items()]
    if ray.address and not _is_this_machine(ray.address.rpartition(":")[0].strip("[]")):
        named.append(f"the Ray cluster at {ray.address}")
    return [f"{OPENING}: {'; '.join(named)}."] if named else []


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
