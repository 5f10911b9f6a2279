# Adds what this Python's standard library has to the list that the rule on imports reads. Run it with each new
# version of Python, from the top of the repository, and then format the list.
import importlib
import json
import pkgutil
import sys

PATH = "src/evidence/rules/resolve/python-library.json"
# These have the same names on every system.
LISTED = """abc argparse base64 bisect calendar collections configparser contextlib copy csv dataclasses datetime decimal
difflib enum fnmatch fractions functools getpass glob gzip hashlib heapq hmac html io itertools json locale logging math
numbers operator pathlib pprint random re secrets shlex shutil statistics string struct tempfile textwrap unicodedata
urllib.parse uuid zoneinfo""".split()
# These seldom gain a module.
PACKAGES = "collections email html http json logging unittest urllib xml".split()

with open(PATH) as file:
    library = json.load(file)
for module in sys.stdlib_module_names:
    if not module.startswith("_"):
        library.setdefault(module, "")
for package in PACKAGES:
    for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        if "._" not in found.name and ".test" not in found.name:
            library.setdefault(found.name, "")
for module in LISTED:
    names = {name for name in dir(importlib.import_module(module)) if not name.startswith("_") and not name.isupper()}
    library[module] = " ".join(sorted(names | set(library.get(module, "").split())))
with open(PATH, "w") as file:
    json.dump(library, file, indent=2, sort_keys=True)
