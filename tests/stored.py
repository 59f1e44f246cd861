"""Small model folders, each as a release wrote it. They are never written again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).parent / "released"


def copy_of(domain, destination):
    return shutil.copytree(RELEASED / domain / "model", destination)


def query(folder, sql):
    with closing(sqlite3.connect(folder / "knowledgebase.sqlite")) as database, database:
        return database.execute(sql).fetchall()
