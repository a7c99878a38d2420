"""From store format 1 to 2. Nothing outside this package knows what earlier versions wrote.

Format 1 had the intervention and the purpose in the study's name, and no record of the params that
gave each model's trials, so those are worked out here, once.
"""

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from vbias import studies
from vbias.design import EXAMPLES, PLAIN, SCREENING, STARTER, Ask, Data, Listing
from vbias.io.files import replacing
from vbias.models.disclosure import disclosed
from vbias.models.remote.wire import finish_of
from vbias.run import database
from vbias.run.asks import differing, distinct, is_path
from vbias.run.params import stored_models
from vbias.run.screening import NOT_TRIED, Choice, is_auto


def kept(connection: sqlite3.Connection, out: Path) -> Path:
    """A new copy of the store as it is."""
    names = (f"store.format-1{f'.{n}' if n else ''}.sqlite" for n in count())
    path = next(out / name for name in names if not os.path.lexists(out / name))
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as copy:
        connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
    return path


def migrate(connection: sqlite3.Connection) -> None:
    """In one transaction, so that a kill leaves the store in one format or the other."""
    connection.create_function("is_observer", 0, lambda: True)
    with connection:
        connection.execute("BEGIN")
        try:
            _mend_records(connection)
            _list_again(database.Store(connection))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise sqlite3.DatabaseError(f"a record in it is damaged ({error!r})") from error
        connection.execute(f"PRAGMA user_version = {database.FORMAT_VERSION}")


def _mend_records(connection: sqlite3.Connection) -> None:
    """Version 0.1.0 wrote down any `extra_body`, and believed a server's `stop`."""
    extras = "SELECT identity, json_extract(description, '$.extra_body') FROM identities"
    secret = {identity: json.loads(body or "{}") for identity, body in connection.execute(extras)}
    for table in database.REPLY_TABLES.values():
        query = f"""SELECT key, identity, finish, measures FROM {table}
                    WHERE instr(measures, '"sent":')"""
        for key, identity, finish, text in connection.execute(query).fetchall():
            measures = json.loads(text)
            sent = measures["details"].get("sent", {})
            finish = finish_of(finish, measures.get("output_tokens"), sent)
            sent |= disclosed({k: v for k, v in sent.items() if k in secret.get(identity, ())})
            update = f"UPDATE {table} SET finish = ?, measures = ? WHERE key = ?"
            connection.execute(update, (finish, json.dumps(measures), key))
    for table, column in ("runs", "record"), ("designs", "record"), ("identities", "description"):
        for rowid, text in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
            update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
            connection.execute(update, (json.dumps(_without_secrets(json.loads(text))), rowid))


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            k: (disclosed if k == "extra_body" else _without_secrets)(v) for k, v in value.items()
        }
    return list(map(_without_secrets, value)) if isinstance(value, list) else value


def _list_again(store: database.Store) -> None:
    connection, runs = store.connection, store.runs()
    designs = connection.execute("SELECT * FROM designs ORDER BY rowid").fetchall()
    connection.execute("DROP TABLE designs")
    connection.execute("ALTER TABLE trials RENAME TO old_trials")
    connection.execute(database.DESIGNS)
    connection.execute(database.TRIALS)
    query = """SELECT facts, item, condition, repeat, key, system, prompt FROM old_trials
               WHERE study = ? AND model = ? ORDER BY position"""
    for name, model, text in designs:
        listing, record = _listing(name), json.loads(text)
        found = connection.execute(query, (name, model))
        rows = [database.Row.of(json.loads(facts), *asked) for facts, *asked in found]
        if listing == listing.plain:
            on_starter = any(row.source == STARTER for row in rows)
            record = _design(record, runs, listing.study, model, on_starter)
            if record.get("screening", {}).get("step"):
                record["screening"]["is_kept"] = True
            if record.get("look") and all(
                store.reply(row.key)["reply"] is not None for row in rows
            ):
                record["look"]["is_kept"] = True
        store.list_trials(listing, model, record, rows)
    connection.execute("DROP TABLE old_trials")


def _listing(name: str) -> Listing:
    """No study's own name could have these forms."""
    study, _, intervention = name.partition("+")
    start, _, purpose = study.rpartition("-")
    if start and purpose in (SCREENING, EXAMPLES):
        return Listing(start, PLAIN, purpose)
    return Listing(study, intervention or PLAIN)


def _design(record: Data, runs: Sequence[Data], study: str, model: str, on_starter: bool) -> Data:
    """With its model's `spec` and its `asks`, and with codes for what sentences told."""
    if choice := record.get("screening"):
        for row in choice["rows"]:
            outcome, _, why = row["outcome"].partition(", because ")
            row |= {"outcome": outcome, "why": why} if outcome == NOT_TRIED else {}
        of_choice = ("`source: auto`", "The screening of ")
        record["notes"] = [note for note in record["notes"] if not note.startswith(of_choice)]
    # A later run may have reused the label.
    specs = [own for run in reversed(runs) if (own := stored_models(run["params"]).get(model))]
    spec = min(specs, key=lambda each: len(differing(each, record["description"])), default={})
    asks = [
        _settled(ask, study, choice and Choice(**choice), on_starter)._asdict()
        for ask in _asks(record, runs, study, model)
    ]
    return record | {"spec": spec, "asks": asks}


def _asks(record: Data, runs: Sequence[Data], study: str, model: str) -> list[Ask]:
    """Those of the run that fits best, since the record has only the first part's section."""
    if "asks" in record:  # a merge joined them
        return [_ask(**each) for each in record["asks"]]
    if not (section := record["params"]):
        return []
    cures, look = record.get("interventions", {}), record.get("look")

    def misfit(asks: list[Ask]) -> tuple[object, ...]:
        chosen = {"source", "answer_form"} if is_auto(asks[0].section) else set()
        return (
            len(set(differing(asks[0].section, section)) - chosen),
            any(is_auto(ask.section) for ask in asks) != ("screening" in record),
            {cure["name"]: cure for ask in asks for cure in ask.interventions} != cures,
            bool(asks[0].until) != bool(look),
        )

    # Not simply the latest: a book with `--model` records a run too, which asked nothing.
    recorded = [own for run in reversed(runs) if (own := _asked(run["params"], study, model))]
    asks = min(recorded, key=misfit, default=[Ask(section, {}, [*cures.values()])])
    stop = look["items"] if look and look["items"] < look["most"] else None
    return [ask._replace(stopped_at=stop) for ask in asks]


def _asked(params: Data, study: str, model: str) -> list[Ask]:
    shared, until = params.get("interventions", []), params.get("until")
    return [
        _ask(part["studies"][study], [*shared, *part.get("interventions", [])], until=until)
        for part in (params, *params.get("parts", ()))
        if study in part.get("studies", ())
        and model in stored_models({"models": part.get("models") or params["models"]})
    ]


def _ask(section: Data, interventions: list[Data], **stages: Any) -> Ask:
    stated = [{key: value for key, value in each.items() if value} for each in interventions]
    return Ask(section, {}, distinct(stated), **stages)


def _settled(ask: Ask, study: str, choice: Choice | None, on_starter: bool) -> Ask:
    """With what the run chose, and with the keys that some versions left out while unset."""
    if study not in studies.NAMES:
        return ask
    defaults = studies.get(study).params().model_dump(mode="json")
    section = defaults | ask.section
    section |= {k: each | section[k] for k, each in defaults.items() if isinstance(each, dict)}
    ask, tasks, source = ask._replace(section=section), studies.get(study).tasks, section["source"]
    if choice and is_auto(section):
        chosen = next((dict(each.settings) for each in tasks if each.title == choice.step), {})
        return ask._replace(chosen=to_jsonable_python(chosen), is_pinned=choice.has_untried)
    sources = source if isinstance(source, list) else [source]
    if on_starter and not any(
        each in [task.rung for task in tasks] or is_path(each) for each in sources
    ):
        starter = [STARTER] if isinstance(source, list) else STARTER
        return ask._replace(chosen={"source": starter}, is_pinned=True)
    return ask
