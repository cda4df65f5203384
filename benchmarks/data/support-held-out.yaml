# Written and labelled by a model; the details are invented. Nothing in the checker was tuned
# on this file, so keep it that way.
passages:
  - text: |-
      Fernbase manual > Backups
      A snapshot is taken every six hours and uploaded to object storage. Snapshots are incremental: only blocks that changed since the last one are sent. They are compressed with Zstandard but are not encrypted unless a key file is configured. Restoring a 200 GB database takes roughly 25 minutes. The `keep_last` setting, 28 by default, limits how many are stored. Point-in-time recovery arrived in Fernbase 5.2 in January 2023 and needs the journal to be archived as well.
    faithful:
      - Fernbase takes a snapshot every 6 hours.
      - Only changed blocks are uploaded.
      - Snapshots are unencrypted if no key file is set.
      - By default, twenty-eight snapshots are kept.
      - Point-in-time recovery has been available since version 5.2.
      - Restoring 200 GB takes about 25 minutes.
    number: ["A snapshot is taken every four hours.", "Restoring a 200 GB database takes roughly 28 minutes."]
    date: ["Point-in-time recovery arrived in January 2021."]
    name: ["Snapshots are compressed with Brotli."]
    reversed: ["Snapshots are always encrypted.", "Every snapshot is a full copy of the database."]
    unstated: ["Snapshots are checked for corruption after each upload."]
  - text: |-
      Journal > 2025-02-11 Call with the installer
      Marek from Solvik came on Tuesday to look at the roof. He proposes 14 panels on the south side, 6.1 kW in all, for 9,800 euros including the inverter. A battery would add 4,500 and he does not think it pays at our usage. The chimney shades two of the panels after three in the afternoon. The grant application must be in by 30 April. Anneke wants a second quote from Brightline before we sign. The panels have a 25-year warranty, the inverter only ten.
    faithful:
      - The proposal is for fourteen panels costing 9800 euros.
      - Marek doubts that a battery would pay off.
      - The deadline for the grant application is April 30.
      - The inverter has a 10-year warranty.
      - Anneke would like another quote before signing.
      - The chimney shades two of the panels after three in the afternoon.
    number: ["A battery would add 9,800 euros.", "The inverter has a 25-year warranty."]
    date: ["The grant application must be in by 30 June.", "Marek came on Thursday."]
    name: ["Marek wants a second quote from Brightline.", "Marek works for Brightline."]
    reversed: ["The price does not include the inverter.", "Marek thinks a battery pays at our usage."]
    unstated: ["The panels will cover all of the household's electricity."]
  - text: |-
      Tern proxy reference > Rate limits
      Each client may send 120 requests a minute, with bursts of up to 20. Clients are told apart by API key, or by IP address when there is no key. A request over the limit is rejected with status 429 and a Retry-After header; it is never queued. Counters live in Redis, so all instances share them. If Redis is unreachable, the proxy fails open and lets every request through. Health checks are exempt. Limits can be changed without a restart by sending SIGHUP.
    faithful:
      - The rate limit is 120 requests per minute for each client.
      - Tern returns a 429 when the limit is exceeded.
      - Requests are allowed when Redis is down.
      - Health checks are not rate limited.
      - No restart is needed to change the limits.
      - Counters are stored in Redis and shared between instances.
    number: ["Each client may send 120 requests a second.", "A request over the limit is rejected with status 503."]
    name: ["Counters live in Memcached.", "Limits can be changed by sending SIGTERM."]
    reversed: ["Requests over the limit are queued.", "If Redis is unreachable, the proxy rejects every request."]
    unstated: ["Paying customers get a higher limit."]
  - text: |-
      Orsolya Venn > Career
      Orsolya Venn (1902-1987) studied chemistry in Graz and moved to Leeds in 1931, where she worked on dyes with Harold Pike. Her method for fixing indigo cut the use of water by a third and was patented in 1938. She never held a professorship. After the war she founded the Aldous Institute, which she directed for nineteen years and which employed 340 people when she retired. She declined the Faraday Prize in 1965. Her notebooks were left to the city library.
    faithful:
      - Venn moved to Leeds in 1931.
      - She was the founder of the Aldous Institute.
      - Venn led the institute for 19 years.
      - Her indigo method reduced water use.
      - She was never a professor.
      - Venn died in 1987.
    number: ["The institute employed 430 people when she retired."]
    date: ["Her method was patented in 1931.", "She declined the Faraday Prize in 1956."]
    name: ["Venn studied chemistry in Leeds.", "Harold Pike founded the Aldous Institute."]
    reversed: ["She accepted the Faraday Prize in 1965.", "Her method increased the use of water."]
    unstated: ["Venn married Harold Pike after the war."]
  - text: |-
      Kestrel build system > Caching
      Kestrel hashes the inputs of each task with BLAKE3 and skips the task if the hash is already in the cache. File timestamps are ignored. The local cache is capped at 10 GB, and the entries used least recently are evicted first. A remote cache can be shared by a team, but only CI machines should be allowed to write to it. Tasks that read the network are not cached. In a test on a repository of 12,000 files, a warm build took 8 seconds against 11 minutes cold.
    faithful:
      - Kestrel relies on content hashes rather than timestamps.
      - The local cache holds at most 10 GB.
      - Write access to the remote cache should be limited to CI machines.
      - A warm build took eight seconds in a test with 12000 files.
      - Kestrel doesn't cache tasks that use the network.
      - Yes, a team can share a remote cache.
    number: ["The local cache is capped at 100 GB.", "A warm build took 11 seconds."]
    name: ["Kestrel hashes the inputs of each task with SHA-256.", "Bazel skips a task if its hash is in the cache."]
    reversed: ["Tasks that read the network are cached.", "The entries used most recently are evicted first."]
    unstated: ["Kestrel hashes inputs with BLAKE3 and runs tasks in a sandbox."]
