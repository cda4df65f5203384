# Model-written questions. `has` lists what a right answer must say, each with the spellings that count.
household:
  - question: How much did I pay for electricity in 2026, and which month was highest?
    has: [["1,361.66", "1361.66"], [February], ["172.66"]]
  - question: How much did I spend on groceries in the third quarter?
    has: [["2,380.60", "2380.60"]]
  - question: What is the notice period for my flat?
    has: [[two months], [amendment]]
  - question: If I want to be out by 30 June next year, by when must I write?
    has: [[30 April 2027]]
  - question: What did we decide about the heat pump, and what changed since?
    has: [[20 April], [17 August], ["2028"]]
  - question: What did I note last week?
    has: [["21"], ["22"], ["26"]]
  - question: List every subscription that I pay for.
    has: [[Tunebox], [Kaltbach], [FitHalle], [Lindener Tagblatt], [Pixelpost], [Nomina], [Passwarden], [Gartenfreund]]
  - question: Mein Fahrrad wurde gestohlen. Wie viel zahlt die Versicherung?
    has: [["1.500", "1500"], ["150"], ["48"]]
manuals:
  - question: >-
      Our PostgreSQL 15 primary's disk is filling with WAL since we retired a replica. Why, what do I
      run, and how do I prevent it?
    has: [[pg_replication_slots], [pg_drop_replication_slot], [max_slot_wal_keep_size]]
  - question: I pushed a commit with a password in it to a shared branch. What do I do?
    has: [[filter-branch], [force-with-lease]]
  - question: Threads, asyncio or multiprocessing for a scraper that also parses?
    format: report
    has: [[asyncio], [multiprocessing, ProcessPoolExecutor]]
  - question: Since SQLite enforces foreign keys by default, how do I turn them off for a bulk import?
    has: [[off by default, disabled by default, does not enforce], [transaction], [foreign_key_check]]
