# The judge's trial. Each sentence cites its case's passage, and is true here if that bears it out.
# The cases are invented, and a language model wrote and labelled them. Half of the sentences hold.
- title: Allotment society rules > 6. Water
  owner: I have plot 14, which is a half plot. May I leave a sprinkler on while I am at work?
  passage: >-
    The standpipes are turned on from 1 April to 31 October. Hosepipes may be used only while the
    tenant is on the plot. Sprinklers are not allowed. The water charge is £18 a year for a full plot
    and half that for a half plot.
  sentences:
    The standpipes run from the start of April to the end of October.: true
    A sprinkler is allowed as long as you are on the plot.: false
    Your water charge is £9 a year.: true
    The society fines tenants who leave a hosepipe running.: false
- title: Ferrule backup manual > prune
  owner: I take one snapshot a day and want to keep only the last two weeks.
  passage: >-
    The prune command deletes snapshots. With --keep N it keeps the newest N and deletes the rest.
    Without --apply it only lists what it would delete. Deleted snapshots cannot be recovered.
  sentences:
    Run `prune --keep 14` to delete the older snapshots for good.: false
    Look at the list that `prune --keep 14` prints before you add `--apply`, since nothing can be restored afterwards.: true
    Pruning also compacts the repository.: false
    "`--keep` spares the newest snapshots.": true
- title: Trial of a salt substitute > Results
  owner: Does the salt substitute prevent strokes?
  passage: >-
    Among 2,400 adults over 60 with high blood pressure, those given the substitute had a mean
    systolic pressure 4 mmHg lower after a year. Strokes were slightly fewer in that group, but the
    difference may be due to chance. People with kidney disease were excluded.
  sentences:
    The trial cannot say whether the substitute is safe for people with kidney disease.: true
    The substitute was shown to prevent strokes.: false
    The substitute lowers blood pressure by 4 mmHg in adults of any age.: false
    Systolic pressure was on average 4 mmHg lower with the substitute.: true
- title: History of the Orley canal
  owner: Who built the Orley canal, and how long did it take?
  passage: >-
    Maud Tenby surveyed the route in 1791, and Josiah Crale directed the digging, which began in 1793.
    The canal opened in 1801. Its owners, Crale's rivals the Hartleys, sold it to the railway in 1846.
  sentences:
    Maud Tenby directed the digging of the canal.: false
    Eight years passed between the start of the digging and the opening.: true
    Crale sold the canal to the railway in 1846.: false
    The route had been surveyed before the digging began.: true
- title: Mobile contract > 4. Roaming
  owner: I am going to Switzerland for ten days, and will use data every day.
  passage: >-
    Roaming in the EU is included. In Switzerland and Norway a day pass of €3 is charged on each day
    on which data is used. Calls from those countries cost €0.20 a minute and are not part of the pass.
  sentences:
    Data will cost you €30 for the trip.: true
    The day pass covers calls and data.: false
    Ten days of data in Switzerland come to €36.: false
    Expect to pay for calls on top of the passes.: true
- title: Hausordnung > Ruhezeiten
  language: de
  owner: Darf ich am Sonntagvormittag ein Regal anbohren?
  passage: >-
    Die Nachtruhe gilt von 22 bis 6 Uhr. Bohren und Hämmern sind nur werktags von 8 bis 20 Uhr
    erlaubt. Die Waschküche darf täglich bis 21 Uhr benutzt werden.
  sentences:
    Werktags darf bis 22 Uhr gebohrt werden.: false
    Am Sonntagvormittag dürfen Sie nicht bohren.: true
    Die Waschküche steht auch sonntags zur Verfügung.: true
    Für die Waschküche muss man sich in eine Liste eintragen.: false
