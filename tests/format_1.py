"""Rewriting a store as the versions with format 1 would have written it."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from vbias.design import Listing
from vbias.run.screening import outcome_in_words

FIXTURE = Path(__file__).parent / "fixtures/store_v1.sql"
_TABLES = re.findall(r"CREATE TABLE (?:designs|trials) .*?;", FIXTURE.read_text("utf-8"), re.DOTALL)
_TRIAL = "model, position, item, condition, repeat, key, system, prompt, facts"


def downgrade(out, is_merged=False):
    with closing(sqlite3.connect(Path(out, "store.sqlite"))) as store, store:
        designs = store.execute("SELECT * FROM designs ORDER BY rowid").fetchall()
        trials = store.execute(f"SELECT study, intervention, purpose, {_TRIAL} FROM trials")
        trials = [(str(Listing(*row[:3])), *row[3:]) for row in trials]
        store.executescript("DROP TABLE designs; DROP TABLE trials; PRAGMA user_version = 1")
        store.executescript("".join(_TABLES))
        store.executemany(f"INSERT INTO trials VALUES (?{', ?' * 9})", trials)
        for *listing, model, text in designs:
            record = json.dumps(_record(json.loads(text), model, is_merged))
            store.execute(
                "INSERT INTO designs VALUES (?, ?, ?)", (str(Listing(*listing)), model, record)
            )


def _record(record, model, is_merged):
    del record["spec"]
    asks = record.pop("asks")
    for ask in asks:
        chosen = ask.pop("chosen")
        ask["section"] |= chosen if ask.pop("is_pinned") else {}
    if choice := record.get("screening"):
        record["notes"].insert(0, f"`source: auto` gave {model} this task: {choice['step']}.")
        for row in choice["rows"]:
            row["outcome"] = outcome_in_words(row)
            row.pop("why", None)
    return record | {"asks": asks} if is_merged and asks else record
