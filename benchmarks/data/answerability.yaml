# Notes and questions such as an owner might have, written and labelled by a language model.
# Each note answers its `answers` questions. Its `silent` ones are on its subject, but no note
# answers them.
- note: >-
    The router was replaced on 3 March. The new one hands out addresses from 192.168.4.20 upwards,
    and the printer keeps 192.168.4.9. Guest Wi-Fi is off, because it slowed the video calls. To
    restart the router, hold the grey button at the back for five seconds.
  answers:
    - When was the router replaced?
    - Why is guest Wi-Fi switched off?
    - How do I restart the router?
    - Is the guest Wi-Fi on?
  silent:
    - How much did the new router cost?
    - What is the router's admin password?
    - Does the router support IPv6?
- note: >-
    Backups run every night at 02:30 with restic, to the USB disk in the hall cupboard. We keep 7
    daily and 12 monthly snapshots. A full restore of the photo folder took 48 minutes when I tried
    it in May. The disk is nearly full, so videos are excluded for now.
  answers:
    - What time do the backups run?
    - How long does it take to restore the photos?
    - Are videos included in the backups?
    - Which program makes the backups?
  silent:
    - How large is the backup disk?
    - Are the backups encrypted?
    - Who set up the nightly backups?
- note: >-
    The sourdough starter is fed with rye flour and water in equal weights. At 22 °C it doubles in
    about six hours. Loaves came out dense all winter because the kitchen was too cold for the bulk
    rise; proofing in the oven with only the lamp on cured that.
  answers:
    - What flour is the sourdough starter fed with?
    - Why were the sourdough loaves dense in winter?
    - What should I do if my sourdough loaves come out dense?
    - Explain how the sourdough starter is fed.
  silent:
    - At what temperature are the sourdough loaves baked?
    - How old is the sourdough starter?
    - Can the sourdough starter be frozen?
- note: >-
    We tried two job queues for the importer. The one on Redis handled 4,100 jobs a second but lost
    jobs when the machine lost power. The one on PostgreSQL handled 900 a second and lost none. The
    importer never needs more than 200 a second, so we chose PostgreSQL.
  answers:
    - Which job queue did we choose for the importer?
    - Compare the Redis and PostgreSQL job queues.
    - Should the importer use Redis or PostgreSQL for its queue?
    - How many jobs a second does the importer need?
  silent:
    - How much memory does the Redis job queue use?
    - Which version of PostgreSQL does the importer run on?
    - How does RabbitMQ perform as the importer's job queue?
- note: >-
    The car had its service at 84,000 km. The garage changed the brake pads and the cabin filter,
    and warned that the timing belt is due at 100,000 km. The rattle at idle was a loose heat
    shield, which they tightened for nothing.
  answers:
    - When is the car's timing belt due?
    - What caused the car's rattle at idle?
    - What was changed at the car's last service?
    - Did the garage charge for fixing the rattle?
  silent:
    - What oil does the car take?
    - What is the name of the garage that serviced the car?
    - When were the car's tyres last changed?
- note: >-
    The lease runs until 30 September 2027, and either side may end it with three months' written
    notice. Pets are allowed with the landlord's consent. The tenant pays for repairs under 80
    euros; anything larger is the landlord's affair. Subletting is forbidden.
  answers:
    - How much notice is needed to end the lease?
    - Can I sublet the flat under the lease?
    - Who pays for small repairs under the lease?
    - What does the lease say about pets?
  silent:
    - How large is the deposit under the lease?
    - Can the landlord raise the rent during the lease?
    - When did the lease begin?
- note: >-
    The `retry_limit` option sets how often the sync client tries a failed upload again. It defaults
    to 5. With `retry_limit = 0` the client never retries, and reports the failure at once. The
    option is read only at start-up, so a change needs a restart of the client.
  answers:
    - What is the default retry_limit of the sync client?
    - What happens when retry_limit is set to 0?
    - Does changing retry_limit need a restart?
    - What does the retry_limit option do?
  silent:
    - How long does the sync client wait between retries?
    - What is the largest file that the sync client can upload?
    - In which version was retry_limit added?
- note: >-
    The hives were opened on 19 April. The east colony had six frames of brood and a marked queen.
    The west colony was weak, with chalk brood on two frames, probably from the damp corner where it
    stands. I will move it to the sunny wall and feed it syrup until the rape flowers.
  answers:
    - How many frames of brood did the east colony have?
    - What is wrong with the west colony?
    - What is the plan for the west colony?
    - Summarise the state of the hives in April.
  silent:
    - How much honey did the east colony give?
    - When were the hives treated for varroa?
    - What breed is the east colony's queen?
- note: >-
    The night train to Vienna leaves at 21:40 and arrives at 08:15. A couchette costs 79 euros and a
    sleeper 139, breakfast included. Bicycles must be booked ahead, as there are only six places.
    Flying is cheaper, but with the transfers it takes a whole working day.
  answers:
    - How much is a sleeper on the night train to Vienna?
    - Can I take a bicycle on the night train to Vienna?
    - Is it cheaper to fly to Vienna or to take the night train?
    - When does the night train arrive in Vienna?
  silent:
    - Which platform does the night train to Vienna leave from?
    - Are dogs allowed on the night train to Vienna?
    - How much is a flight to Vienna?
- note: >-
    The solar panels made 3,920 kWh last year, of which we used 1,450 ourselves. A 5 kWh battery
    would raise that by about 900 kWh and save 240 euros a year. At the quoted 4,300 euros it would
    take 18 years to pay back, longer than its warranty, so it is not worth buying yet.
  answers:
    - How much electricity did the solar panels make last year?
    - Is a battery for the solar panels worth buying?
    - How long would a solar battery take to pay back?
    - Should we buy a battery for the solar panels?
  silent:
    - How many solar panels are on the roof?
    - Who installed the solar panels?
    - Should we clean the solar panels?
- note: >-
    In the survey of 212 customers, 61% said that they would pay for offline mode and 18% for
    themes. Most complaints were about slow search. Teams of more than ten people asked for single
    sign-on so often that sales now counts it as the main reason for lost deals.
  answers:
    - What share of customers would pay for offline mode?
    - What do customers complain about most in the survey?
    - Which feature should we build to win larger teams?
    - List the features that customers would pay for.
  silent:
    - How much would customers pay for offline mode?
    - When was the customer survey carried out?
    - Which competitors do the surveyed customers also use?
- note: >-
    The physiotherapist thinks that the knee pain comes from weak hip muscles, not from the joint. I
    am to do side leg raises and step-downs three times a week, and may cycle as much as I like.
    Running is off until I can do twenty step-downs without pain.
  answers:
    - What causes my knee pain?
    - Which exercises should I do for my knee?
    - When can I start running again?
    - May I cycle with my knee pain?
  silent:
    - Which painkiller should I take for my knee?
    - When is my next appointment with the physiotherapist?
    - May I swim with my knee pain?
