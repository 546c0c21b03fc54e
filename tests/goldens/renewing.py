"""`make goldens`: runs the goldens whose source has changed, and vouches for it if they hold."""

import json
import sys
import tempfile
from pathlib import Path

from chesseval.runs.behaviours import FILE, declared_behaviours
from chesseval.runs.fingerprint import code_fingerprint
from goldens import GOLDENS, Bench, UnavailableError, as_text, differences

RESULTS = Path(__file__).with_name("results")


class MovedError(Exception):
    pass


def recorded(name):
    file = RESULTS / f"{name}.json"
    return json.loads(file.read_bytes()) if file.exists() else {"version": 0}


def renew(behaviour, record, found):
    """The record to keep. The old one stays within rounding, so that errors cannot creep."""
    if behaviour["version"] > record["version"]:
        return {"version": behaviour["version"], "result": found}
    if behaviour["version"] < record["version"]:
        raise MovedError(f"its version was {record['version']}, and may only rise")
    if moved := differences(record["result"], found):
        advice = f"it moved. If you mean that, raise its version in {FILE.name}."
        raise MovedError("\n  ".join([advice, *moved[:10]]))
    return record


def main():
    declared, failed = declared_behaviours(), False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(scratch)
        for name, behaviour in declared.items():
            source, record = code_fingerprint(*behaviour["modules"]), recorded(name)
            if (source, record["version"]) == (behaviour["source"], behaviour["version"]):
                continue
            try:
                record = renew(behaviour, record, GOLDENS[name](bench))
            except (MovedError, UnavailableError) as error:
                print(f"{name}: {error}")
                failed = True
                continue
            (RESULTS / f"{name}.json").write_text(as_text(record))
            behaviour["source"] = source
            FILE.write_text(json.dumps(declared, indent=1) + "\n")
            print(f"{name}: version {behaviour['version']}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
