# Claims about XQuAD's paragraphs and the steps and tables of SQLite's manual, written and labelled
# by a model. The checker's rules were developed on this file, and its weights fitted on it.
passages:
  - {article: Normans, paragraph: 0,
     faithful: ["Vikings had been settling there since the 880s.", "Danes and Norwegians were among Rollo's men."],
     overreach: ["Most of Rollo's contingents were Swedes."],
     negation: ["No Viking settlers had arrived before Rollo."]}
  - {article: Martin_Luther, paragraph: 2,
     faithful: ["Luther's Bible helped to shape the German language.", "Cranach's woodcuts for it attacked the papacy.", "It had an influence on Tyndale's English Bible, which came before the King James Bible."],
     name: ["The woodcuts were by William Tyndale."],
     overreach: ["Luther's was the first translation of the Bible into German.", "Luther's Bible quickly became popular, and it was banned in Austria."]}
  - {article: Huguenot, paragraph: 0,
     faithful: ["Louis XIV ended the legal recognition of Protestantism in 1685.", "About half a million Huguenots left France.", "The Huguenots lost their political and military privileges after the wars of the 1620s."],
     name: ["The Edict of Nantes abolished all legal recognition of Protestantism."],
     overreach: ["Most of the Huguenots who fled went to England."],
     negation: ["The Huguenots were not forced to convert."]}
  - {article: Apollo_program, paragraph: 1,
     faithful: ["The new spacesuit was designed for activity on the Moon outside the spacecraft.", "A clear helmet replaced the visor type, to give a better view.", "AS-206 was a test flight without a crew."],
     negation: ["AS-206 was a manned test flight."],
     overreach: ["The astronauts found the fishbowl helmet more comfortable."],
     name: ["Each spacecraft would be launched on a Saturn V."]}
  - {article: "Fresno,_California", paragraph: 0,
     faithful: ["The 99 freeway separates the West Side from downtown.", "Many Hmong and Laotian people live on the West Side."],
     number: ["The 41 freeway divides the West Side from Downtown Fresno."],
     overreach: ["The West Side is the oldest neighborhood in Fresno."]}
  - {article: Newcastle_upon_Tyne, paragraph: 2,
     faithful: ["Paul Gascoigne recorded a version of Fog on the Tyne in 1990.", "Before AC/DC, Brian Johnson was in a band called Geordie.", "Venom formed in Newcastle in 1979, and Andy Taylor was born there in 1961."],
     name: ["Andy Taylor became the lead vocalist of AC/DC.", "Skyclad is reckoned to have originated black metal."],
     number: ["Venom formed in Newcastle in 1971."]}
  - {article: Pharmacy, paragraph: 2,
     faithful: ["Pharmacists now spend more of their time talking with patients.", "Technicians rely more on automation than they used to."],
     overreach: ["Every country regulates dispensaries by law.", "Automation has reduced the number of dispensing errors."]}
  - {article: Private_school, paragraph: 4,
     faithful: ["Families set up private academies after the court ordered schools to desegregate.", "Some segregation academies are still open."],
     overreach: ["All segregation academies have shut down since the 1970s."],
     negation: ["Few white students moved to the academies."]}
  - {article: Doctor_Who, paragraph: 3,
     faithful: ["Simpson's last Doctor Who score was The Horns of Nimon.", "Dudley Simpson also wrote the music for Blake's 7.", "He once appeared on screen as a conductor."],
     name: ["Simpson's first Doctor Who score was The Horns of Nimon."],
     overreach: ["Simpson scored every story of the Tom Baker period."]}
  - {article: Intergovernmental_Panel_on_Climate_Change, paragraph: 0,
     faithful: ["Hoesung Lee, an economist from Korea, has chaired the IPCC since 2015.", "Pachauri stepped down in February 2015."],
     name: ["Robert Watson was elected chair in May 2002."],
     overreach: ["Pachauri resigned because of ill health."]}
  - {article: French_and_Indian_War, paragraph: 2,
     faithful: ["Trent's men started building a fort early in 1754.", "Contrecœur let Trent's company leave, and bought its tools."],
     number: ["Contrecœur led 40 men south from Fort Venango."],
     name: ["Trent purchased the construction tools."]}
  - {page: sqlite3/wal.html, holding: "Disabling the automatic",
     faithful: ["Keep automatic checkpoints enabled, or the WAL file can grow excessively.", "By default, SQLite checkpoints once the WAL file exceeds 1000 pages.", "The WAL file can grow without bound if automatic checkpoints are switched off."],
     negation: ["To prevent excessive growth, you can disable the automatic checkpoint mechanism.", "The automatic checkpoint cannot be deferred."],
     overreach: ["Disabling the automatic checkpoint corrupts the database."]}
  - {page: sqlite3/wal.html, holding: "PRAGMA journal_mode=WAL",
     faithful: ["Run `PRAGMA journal_mode=WAL;` to switch to WAL mode.", "Check that the pragma returns \"wal\".", "SQLite, Default journal mode: DELETE"],
     name: ["Run `PRAGMA journal_mode=DELETE;` to switch to WAL mode.", "SQLite, Default journal mode: WAL"],
     overreach: ["Run `PRAGMA journal_mode=WAL;` after every connection, and restart the application."]}
  - {page: sqlite3/quickstart.html, holding: "test.db",
     faithful: ["To create a database, type `sqlite3 test.db` at a shell prompt.", "Then fill the database by entering SQL commands."],
     negation: ["The database must be named test.db."],
     overreach: ["Enter `sqlite3 test.db` as root to create an encrypted database."]}
  - {page: sqlite3/fileformat2.html, holding: "The database page size in bytes",
     faithful: ["The page size is stored at offset 16.", "Page size, Offset: 16", "The write version field is 1 byte long.", "A write version of 2 means WAL."],
     number: ["The page size is stored at offset 18.", "Write version, Size: 2"],
     negation: ["Multibyte fields in the header are little-endian."]}
  - {page: sqlite3/howtocompile.html, holding: "gcc shell.c",
     faithful: ["On Unix, build the shell with `gcc shell.c sqlite3.c -lpthread -ldl -lm -o sqlite3`.", "With MSVC, run `cl shell.c sqlite3.c -Fesqlite3.exe`.", "Pass `-DSQLITE_THREADSAFE=0` to do without the pthreads library.", "Put the three files in one directory."],
     name: ["On Unix, run `cl shell.c sqlite3.c -Fesqlite3.exe`.", "Add `-O3` when you compile the shell."],
     negation: ["The pthreads library is not needed to make SQLite threadsafe."],
     overreach: ["Omitting the pthreads library makes the shell twice as fast."]}
  - {page: sqlite3/cli.html, holding: ".import --csv",
     faithful: ["Load the file with `.import --csv --skip 1 --schema temp C:/work/somedata.csv tab1`.", "Outside ascii mode, `.import` follows RFC 4180."],
     overreach: ["`.import` can also load Excel workbooks."],
     negation: ["In ascii mode, fields are subject to quote removal."]}
  - {page: sqlite3/cli.html, holding: "ex1 .dump",
     faithful: ["Archive the database with `sqlite3 ex1 .dump | gzip -c >ex1.dump.gz`.", "On the other machine, run `zcat ex1.dump.gz | sqlite3 ex2` to rebuild it.", "Use `.dump` to write the database as text, then pipe that text into sqlite3 to get it back."],
     name: ["To make an archival copy, run `zcat ex1.dump.gz | sqlite3 ex2`."],
     overreach: ["Ollama can read the dump file directly.", "It is safe to run `.dump` while other programs write to the database."]}
  - {page: sqlite3/datatype3.html, holding: "NVARCHAR",
     faithful: ["A VARCHAR(255) column has TEXT affinity.", "BIGINT, Affinity: INTEGER", "A column with no datatype gets BLOB affinity."],
     name: ["CLOB, Affinity: BLOB", "A TINYINT column has TEXT affinity."]}
  - {page: sqlite3/lang_vacuum.html, holding: "twice the size",
     faithful: ["Before you VACUUM, make sure that you have free disk space of up to twice the database's size.", "VACUUM INTO, Overwrites the original: No", "VACUUM copies the database to a temporary file, and then writes it back over the original."],
     number: ["VACUUM needs up to three times the size of the database in free space."],
     negation: ["VACUUM INTO, Overwrites the original: Yes"],
     overreach: ["Run VACUUM every night to keep the database fast."]}
