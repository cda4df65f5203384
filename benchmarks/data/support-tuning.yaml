# Passages as moot shows them to a model, with claims. Written and labelled by a model; the
# details are invented. The checker's rules were developed on this file.
passages:
  - text: |-
      SQLite file format > Pages
      A database file is divided into pages of equal size. The page size is a power of two between 512 and 65536 bytes. Since version 3.12.0, released in March 2016, the default has been 4096 bytes; before that it was 1024 bytes. The size is recorded in the file header and cannot be changed while the database is in WAL mode. In other modes, running VACUUM after the page_size pragma rebuilds the file with the new size. Larger pages reduce overhead for big blobs.
    faithful:
      - The page size is a power of two between 512 and 65536 bytes.
      - Pages are 4,096 bytes by default.
      - SQLite uses a default page size of 4096 bytes.
      - The default page size changed in 2016.
      - You can't change the page size of a database in WAL mode.
      - The maximum page size is 65,536 bytes.
    number:
      - The default page size is 8192 bytes.
      - The page size is a power of two between 1024 and 65536 bytes.
    date: ["Version 3.12.0 was released in June 2016."]
    name: ["Running ANALYZE after the page_size pragma rebuilds the file with the new size."]
    reversed:
      - The page size can be changed while the database is in WAL mode.
      - Larger pages increase overhead for big blobs.
    unstated: ["Smaller pages make SQLite faster on solid-state drives."]
  - text: |-
      Write-ahead logging > Concurrency
      With a write-ahead log, readers do not block writers and a writer does not block readers. There is still only one writer at a time. Changes are appended to the log and later moved into the main file by a checkpoint, which runs automatically when the log reaches 1000 pages. All processes must be on the same host, because they share an index through memory; WAL therefore does not work over a network filesystem. A long-running reader can keep a checkpoint from finishing, and the log then grows without limit.
    faithful:
      - Readers and writers can work at the same time with a write-ahead log.
      - WAL allows only a single writer at a time.
      - An automatic checkpoint happens once the log has a thousand pages.
      - WAL is unsuitable for network filesystems because processes need shared memory.
      - Yes, the log can keep growing if a reader stays open for a long time.
      - WAL therefore does not work over a network filesystem.
    number:
      - A checkpoint runs automatically when the log reaches 100 pages.
      - There can be two writers at a time.
    reversed:
      - WAL works over a network filesystem.
      - With a write-ahead log, readers block writers.
      - Checkpoints have to be started by hand.
    unstated: ["WAL mode encrypts the log with a key stored in the header."]
  - text: |-
      Meeting notes > Storage decision
      On 14 October 2024 the team agreed to move the archive from Backblaze to Hetzner. Priya Raman will lead the migration and Tomas Novak will review the cost model. The archive holds about 38 TB, and the new contract costs 210 euros a month, down from 340. We keep four weekly snapshots. The old bucket will not be deleted until a full restore has been tested. Encryption keys stay in the office safe. The next review is on Friday.
    faithful:
      - The team decided in October 2024 to move the archive to Hetzner.
      - Priya Raman is in charge of the migration.
      - 4 weekly snapshots are kept.
      - The new contract is cheaper, at €210 per month.
      - The old bucket stays until a full restore has been tested.
      - The archive is roughly 38 TB in size.
    number:
      - The team keeps six weekly snapshots.
      - The new contract costs 340 euros a month.
    date:
      - The team agreed to the move on 14 October 2023.
      - The next review is on Monday.
    name:
      - Tomas Novak will lead the migration.
      - The archive is moving to Wasabi.
    reversed: ["The team agreed to move the archive from Hetzner to Backblaze."]
    unstated: ["The migration will be finished before the end of the year."]
  - text: |-
      PostgreSQL administration > Connections
      max_connections (integer). Determines how many clients may be connected to the server at once. The default is typically 100, but may be lower if the kernel's settings do not allow that many. This parameter can only be set at server start. Three slots are reserved for superusers, so that an administrator can log in when the server is full. Each connection is served by its own process, which is why a pooler such as PgBouncer is recommended for applications that open thousands of short connections.
    faithful:
      - PostgreSQL allows 100 concurrent connections by default.
      - Changing max_connections requires a server restart.
      - PostgreSQL reserves 3 connection slots for superusers.
      - PostgreSQL uses one process per connection.
      - According to the documentation, PgBouncer is recommended when there are many short connections.
      - The default value of max_connections is 100.
    number: ["The default value of max_connections is 200.", "Five slots are reserved for superusers."]
    name:
      - A pooler such as Pgpool is recommended for applications with many short connections.
      - The default value of shared_buffers is typically 100.
      - MySQL serves each connection with its own process.
    reversed:
      - max_connections can be changed while the server is running.
      - No slots are reserved for superusers.
    unstated: ["Each connection uses a lot of memory and slows down replication."]
  - text: |-
      Harwick Bridge > History
      The first crossing at Harwick was a timber bridge, swept away by the flood of 1821. The present iron bridge was designed by Eleanor Whitcombe and opened on 3 May 1874, after six years of work. It is 412 metres long and cost £1.2 million. Tolls were abolished in 1932. During the war the bridge was bombed twice but never closed. It was restored by the Calder Trust in 1998 and now carries some 23,500 vehicles a day. Lorries are banned.
    faithful:
      - Eleanor Whitcombe designed the iron bridge.
      - The bridge opened in 1874.
      - Construction took 6 years.
      - More than 23,000 vehicles cross the bridge daily.
      - The bridge stayed open during the war.
      - Lorries are not allowed on the bridge.
      - A flood destroyed the original wooden bridge in 1821.
    number: ["The bridge is 421 metres long.", "The bridge cost £1.2 billion."]
    date: ["Tolls were abolished in 1998.", "The bridge opened on 3 May 1847."]
    name: ["The iron bridge was designed by Isambard Brunel.", "The National Trust restored it in 1998."]
    reversed: ["The bridge was closed during the war.", "Tolls were introduced in 1932."]
    unstated: ["The bridge opened in 1874 and was the longest in the country."]
  - text: |-
      Larkspur 2.4 release notes > Breaking changes
      Larkspur 2.4 requires Python 3.10 or later and drops support for Windows 8. The `retry_limit` option now defaults to 5 instead of 3. Requests time out after 30 seconds unless `timeout` is set. TLS certificates are verified by default; pass `verify=False` to turn this off. The cache is not thread-safe, so each thread should create its own client. Parsing is about 40% faster than in 2.3, thanks to a new tokenizer written in Rust. The XML backend is deprecated and will be removed in 3.0.
    faithful:
      - Larkspur 2.4 needs at least Python 3.10.
      - The default retry_limit is five.
      - The default timeout is 30 seconds.
      - Threads should not share a client, since the cache isn't thread-safe.
      - A new Rust tokenizer speeds up parsing by around 40 percent.
      - Windows 8 is no longer supported.
    number:
      - Larkspur 2.4 requires Python 3.1 or later.
      - The retry_limit option now defaults to 3.
      - Requests time out after 30 minutes.
    name: ["The new tokenizer is written in Go.", "The JSON backend is deprecated."]
    reversed:
      - The cache is thread-safe.
      - TLS certificates are not verified by default.
      - Parsing is about 40% slower than in 2.3.
    unstated: ["Larkspur is the most popular HTTP client for Python."]
  - text: |-
      Garden notes > Tomatoes
      Sowed Marmande and Sungold indoors on 2 March and planted them out in mid May, after the last frost. Sungold ripened first and gave 11 kg from eight plants. Marmande got blight in August, probably because the bed by the wall stays damp. Watering in the morning worked better than in the evening. Copper spray made no difference. Next year: move them to the greenhouse, leave 60 cm between plants, and ask Ingrid for her seed.
    faithful:
      - Eight Sungold plants produced 11 kg of tomatoes.
      - The Marmande plants suffered from blight in August.
      - Morning watering was more effective than evening watering.
      - Copper spray did not help.
      - The plan for next year is to grow the tomatoes in the greenhouse.
    number: ["Sungold gave 11 kg from twelve plants."]
    date: ["Marmande got blight in July."]
    name: ["Sungold got blight in August."]
    reversed: ["Watering in the evening worked better than in the morning.", "Copper spray made a difference."]
    unstated: ["Sungold tomatoes taste sweeter than Marmande."]
  - text: |-
      Message broker guide > Delivery guarantees
      Quillmq delivers each message at least once. A consumer that crashes before acknowledging will see the message again, so handlers must be idempotent. Order is preserved within a partition but not across partitions. Messages are kept for seven days, or until the topic exceeds 50 GB, whichever comes first. A message may be no larger than 1 MB. Exactly-once delivery is not supported. For durability, run three replicas; the cluster then survives the loss of one node without losing data.
    faithful:
      - Quillmq offers at-least-once delivery.
      - Handlers need to be idempotent because messages can be delivered again.
      - Order is preserved within a partition.
      - Quillmq does not guarantee ordering across partitions.
      - The maximum message size is 1MB.
      - With 3 replicas, one node can fail and no data is lost.
      - Messages are retained for up to a week.
    number: ["Messages are kept for 30 days.", "A message may be no larger than 1 GB.", "The cluster survives the loss of two nodes."]
    name: ["Kafka delivers each message at least once."]
    reversed: ["Exactly-once delivery is supported.", "Order is preserved across partitions.", "Quillmq delivers each message at most once."]
    unstated: ["Quillmq compresses messages before it stores them."]
