import pytest

from moot.checking import code_names
from moot.evidence.records import Block

MANUAL = """PRAGMA foreign_keys = boolean; PRAGMA foreign_key_check;
git push --[no-]force-with-lease -u. git rebase --onto. git log --oneline. rsync -a -v -z --delete
pg_replication_slots has slot_name, active and restart_lsn. pg_drop_replication_slot ( slot_name )
max_slot_wal_keep_size. psql -c. ALTER SYSTEM, pg_reload_conf
asyncio.run, asyncio.gather, loop.run_in_executor, concurrent.futures.ProcessPoolExecutor,
asyncio.get_running_loop"""


def unsourced(language, code):
    return code_names.unsourced(Block(kind="code", language=language, text=code), [MANUAL])


@pytest.mark.parametrize(
    ("language", "code", "names"),
    [
        ("sql", "PRAGMA foreign_key = OFF;", ("foreign_key",)),
        ("", "PRAGMA foreign_key = OFF;", ("foreign_key",)),
        ("sqlite", "PRAGMA foreign_key = OFF;", ("foreign_key",)),
        ("psql", "SELECT pg_drop_slot('old_replica');", ("pg_drop_slot",)),
        ("sql", "ALTER SYSTEM SET max_slot_wal_size = '9GB';", ("max_slot_wal_size",)),
        ("sql", "SELECT * FROM pg_replication_slot;", ("pg_replication_slot",)),
        ("ini", "max_slot_wal_size = 9GB", ("max_slot_wal_size",)),
        ("sh", "git push --force-with-leash", ("--force-with-leash",)),
        ("sh", "git push --force", ("--force",)),
        ("console", "$ sudo resync -avq a/ b/", ("resync", "-avq")),
        ("sh", "git log | gti rebase", ("gti",)),
        ("python", "import asyncio\nasyncio.run_all(main())", ("run_all",)),
    ],
)
def test_a_name_that_no_source_has_is_found(language, code, names):
    assert unsourced(language, code) == names


SHELL = """\
#!/bin/sh
# keep_a copy --first
cd ~/my_project && mkdir -p old_copy
BACKUP_DIR=/srv/old_files
export GIT_TRACE=1
for branch in main next; do
  git push --force-with-lease --no-force-with-lease -u origin "$branch" || exit 1
done
if [ -d $BACKUP_DIR ]; then echo "all_done --really"; fi
rsync -avz --delete \\
  site_data/ me@my-host:${BACKUP_DIR}/site_data.tar
git rebase --onto <new_base> HEAD~2 my-topic > rebase_log.txt
"""
SQL = """\
-- find the old_slot first
SELECT slot_name, active, restart_lsn AS kept_from FROM pg_replication_slots ORDER BY kept_from;
SELECT pg_drop_replication_slot('retired_replica');
ALTER SYSTEM SET max_slot_wal_keep_size = '10GB';
CREATE TABLE import_rows (n int);
INSERT INTO import_rows SELECT 1-n FROM import_rows;
PRAGMA FOREIGN_KEYS = OFF;
"""
PYTHON = """\
import asyncio
from concurrent.futures import ProcessPoolExecutor

class Scraper:
    def parse_page(self, html):
        self.page_count += 1  # see util.counter
        return html.strip().split("a.b")

async def main(all_urls):
    loop, found = asyncio.get_running_loop(), []
    with ProcessPoolExecutor() as pool:
        found.append(await loop.run_in_executor(pool, Scraper().parse_page, 1.5))
    return await asyncio.gather(*found)
"""


@pytest.mark.parametrize(("language", "code"), [("bash", SHELL), ("sql", SQL), ("python", PYTHON)])
def test_the_writers_own_names_and_the_languages_raise_no_alarm(language, code):
    assert unsourced(language, code) == ()
