# Claims about XQuAD's paragraphs and the steps and tables of PostgreSQL 15's manual, written and
# labelled by a model. Half have a planted fault. Nothing was tuned on this file.
passages:
  - {article: Super_Bowl_50, paragraph: 1,
     faithful: ["Denver's divisional round ended in a 23–16 win over the Steelers.", "Manning threw no interceptions in the two playoff games."],
     number: ["The Broncos scored 14 points in the last three minutes against the Steelers."],
     name: ["The Broncos beat the Steelers in the AFC Championship Game."]}
  - {article: Sky_(United_Kingdom), paragraph: 0,
     faithful: ["Sky+ HD programmes are transmitted in MPEG-4.", "You need a Sky+ box to get the Dolby Digital soundtracks."],
     overreach: ["All HD material uses the DVB-S2 standard."],
     negation: ["The set-top boxes do not include modems."]}
  - {article: Oxygen, paragraph: 1,
     faithful: ["Dewar, a chemist from Scotland, made enough liquid oxygen to study it in 1891.", "Linde and Hampson each came up with a commercially viable way of making liquid oxygen.", "Oxyacetylene welding was first shown in 1901."],
     name: ["James Dewar developed the first commercially viable process for producing liquid oxygen."],
     number: ["Oxyacetylene welding was first demonstrated in 1895."],
     overreach: ["Linde became rich from his process for liquefying air."]}
  - {article: Amazon_rainforest, paragraph: 4,
     faithful: ["The drought of 2010 affected a larger area than that of 2005.", "The Amazon normally takes up 1.5 gigatons of carbon dioxide a year."],
     number: ["In 2010 the Amazon released 5 gigatons of carbon dioxide."],
     name: ["The findings appeared in the journal Nature."]}
  - {article: Black_Death, paragraph: 4,
     faithful: ["North African cities were hit by plague again and again.", "Constantinople recorded 37 epidemics from 1701 to 1750."],
     name: ["Algiers sometimes lost two-thirds of its population to the plague."],
     negation: ["The Black Death did not reach the Islamic world."]}
  - {article: American_Broadcasting_Company, paragraph: 3,
     faithful: ["ABC finished switching to color in the early 1970s.", "During the 1970s ABC started to overtake CBS and NBC in the ratings."],
     overreach: ["ABC has led the ratings ever since the 1970s."],
     negation: ["ABC made no use of demographic data in selling advertising."]}
  - {article: Civil_disobedience, paragraph: 2,
     faithful: ["Sit-ins and refusing to pay taxes can be seen as coercive.", "Plowshares shut GCSB Waihopai for a time by padlocking its gates."],
     overreach: ["The Plowshares organization closed GCSB Waihopai permanently."],
     number: ["The dome that Plowshares deflated covered five satellite dishes."]}
  - {article: "Jacksonville,_Florida", paragraph: 0,
     faithful: ["No city in Florida has more people than Jacksonville.", "Jacksonville merged its government with Duval County in 1968, and had about 853,000 inhabitants in 2014."],
     number: ["Jacksonville is the 10th most populous city in the United States."],
     negation: ["Jacksonville is not the seat of Duval County."]}
  - {article: Yuan_dynasty, paragraph: 4,
     faithful: ["Mote thought it misleading to call the system's groups social classes.", "Some Mongols lived in poverty."],
     negation: ["A person's standing within the classes was a guarantee of their standing in society."],
     overreach: ["Historians agree that the four-class system had no effect on anyone's life."]}
  - {article: Prime_number, paragraph: 4,
     faithful: ["Completing Q with respect to the absolute value gives the real numbers.", "The norm shrinks when a number is multiplied by p."],
     name: ["By Euler's theorem these are essentially all the ways to complete Q."],
     negation: ["Arithmetic questions about Q can never be transferred to the local fields."]}
  - {article: Imperialism, paragraph: 0,
     faithful: ["Europe's geographical societies paid for travellers' journeys.", "For Ratzel, a state had to expand in order to survive."],
     name: ["Halford Mackinder was a German political geographer."],
     overreach: ["The Royal Geographical Society funded most of Britain's colonial wars."]}
  - {article: Computational_complexity_theory, paragraph: 4,
     faithful: ["Nobody has proved that many of the known complexity classes differ.", "P might be equal to PSPACE."],
     negation: ["It is not possible that the classes between P and PSPACE collapse to one."],
     overreach: ["Most researchers expect a proof that P is not NP within a decade."]}
  - {page: postgresql-doc-15/html/datatype-numeric.html, holding: "smallserial |",
     faithful: ["A `serial` takes 4 bytes.", "smallserial, Range: 1 to 32767", "bigserial, Storage: 8 bytes"],
     number: ["serial, Storage Size: 8 bytes", "A `smallserial` goes up to 65535."],
     name: ["`smallserial` is the large autoincrementing integer."]}
  - {page: postgresql-doc-15/html/limits.html, holding: "field size",
     faithful: ["A table can have at most 1,600 columns.", "Field size, Limit: 1 GB", "To have more than 32 columns in an index, recompile PostgreSQL."],
     number: ["A table can have at most 1,664 columns."],
     negation: ["The limit on partition keys cannot be increased."],
     overreach: ["Tables with many indexes stay just as fast, since indexes per table are unlimited."]}
  - {page: postgresql-doc-15/html/backup-dump.html, holding: "split -b",
     faithful: ["To cut a dump into 2 gigabyte chunks, run `pg_dump dbname | split -b 2G - filename`.", "Reload the chunks with `cat filename* | psql dbname`.", "With GNU split you can gzip the chunks as well."],
     name: ["Reload the chunks with `cat filename* | pg_restore dbname`."],
     number: ["To make 4 gigabyte chunks, run `pg_dump dbname | split -b 2G - filename`."],
     overreach: ["Splitting the dump makes it restore faster."]}
  - {page: postgresql-doc-15/html/upgrading.html, holding: "pg_ctl stop",
     faithful: ["Stop the old server with `pg_ctl stop`.", "On Red Hat Linux, `/etc/rc.d/init.d/postgresql stop` may do the same."],
     negation: ["Do not shut down the old server."],
     name: ["On Debian, shut the server down with `/etc/rc.d/init.d/postgresql stop`."]}
  - {page: postgresql-doc-15/html/upgrading.html, holding: "pgsql.old",
     faithful: ["Rename the old installation directory instead of deleting it, so that you can go back.", "Run `mv /usr/local/pgsql /usr/local/pgsql.old` to rename the directory.", "Move the directory in one piece, so that relative paths stay the same."],
     negation: ["It is not a good idea to rename the old directory.", "The old directory takes up no significant disk space."],
     overreach: ["You must always delete the old installation directory before you upgrade."]}
  - {page: postgresql-doc-15/html/install-short.html, holding: "adduser",
     faithful: ["Create the user with `adduser postgres`.", "Run `./configure` and then `make`."],
     name: ["Create the user with `useradd postgres`."],
     overreach: ["Run `make install`, which also sets up automatic backups."]}
  - {page: postgresql-doc-15/html/datatype-net-types.html, holding: "7 or 19",
     faithful: ["macaddr, Storage Size: 6 bytes", "`macaddr8` holds MAC addresses in EUI-64 format.", "Prefer the network types to plain text, since they check their input."],
     number: ["A `macaddr` needs 8 bytes."],
     name: ["cidr, Description: MAC addresses"],
     negation: ["The network address types offer no input error checking."]}
  - {page: postgresql-doc-15/html/server-shutdown.html, holding: "Fast Shutdown",
     faithful: ["Send SIGINT for a fast shutdown.", "In a fast shutdown, running transactions are aborted."],
     name: ["Send SIGQUIT for a fast shutdown."],
     negation: ["In a fast shutdown the server does not wait for its processes to exit."]}
  - {page: postgresql-doc-15/html/continuous-archiving.html, holding: "recovery.signal",
     faithful: ["Create a file named `recovery.signal` in the data directory.", "Consider editing `pg_hba.conf` to keep ordinary users out until the recovery has succeeded."],
     name: ["Put the recovery settings in `pg_hba.conf`."],
     overreach: ["Recovery fails unless you modify `pg_hba.conf` first."]}
  - {page: postgresql-doc-15/html/libpq-ssl.html, holding: "verify-ca |",
     faithful: ["verify-full, MITM protection: Yes", "With `require`, you are protected from eavesdropping but not from a MITM attack."],
     negation: ["require, MITM protection: Yes"],
     overreach: ["`verify-ca` always gives MITM protection."]}
