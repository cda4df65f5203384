"""How long `moot audit` takes over 50 cited sentences, from its start to its exit.

    python -m benchmarks.audit /usr/share/doc

The text is the held-out claims about PostgreSQL's manual, whose pages are served on loopback.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

_CLAIMS = Path(__file__).with_name("data") / "planted-held-out.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path)
    handler = partial(SimpleHTTPRequestHandler, directory=parser.parse_args().manuals)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    claims = [
        (label, f"{claim} [source](http://127.0.0.1:{server.server_port}/{passage['page']})")
        for passage in yaml.safe_load(_CLAIMS.read_bytes())["passages"]
        if "page" in passage
        for label in ("faithful", "number", "negation", "name", "overreach")
        for claim in passage.get(label, ())
    ]
    with tempfile.TemporaryDirectory() as home:
        (text := Path(home, "text.md")).write_text("\n\n".join(line for _, line in claims))
        command = ["audit", str(text), "--no-web", "--allow-host", "127.0.0.1", "--json"]
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "moot", *command],
            env=os.environ | {"MOOT_HOME": home},
            stdout=subprocess.PIPE,
        )
        seconds = time.perf_counter() - started
    rows = zip(claims, json.loads(done.stdout), strict=True)
    verdicts = Counter((label == "faithful", row["verdict"]) for (label, _), row in rows)
    print(f"{len(claims)} cited sentences in {seconds:.0f} s")
    for (is_faithful, verdict), count in sorted(verdicts.items()):
        print(f"  {'faithful' if is_faithful else 'planted'}, {verdict}: {count}")


if __name__ == "__main__":
    main()
