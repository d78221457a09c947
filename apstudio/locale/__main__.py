"""Update the Russian catalogue from the source, compile it, and list what is left to translate."""

import sys

from apstudio.locale import catalogue

russian = catalogue.updated_catalogue()
catalogue.write(russian)
left = catalogue.unfinished_messages(russian)
for message in left:
    print(repr(message.id))
print(f"{len(left)} of {len(russian)} texts are left to translate in {catalogue.SOURCE}")
sys.exit(bool(left))
