import sys
from argparse import Namespace
from getpass import getpass

from assistant.cli.output import json_line, result
from assistant.keeping.accounts import Accounts
from xai_engine.errors import InputError


def _password() -> str:
    """Never from an argument, which other people on the machine could see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    if (password := getpass()) != getpass("Once more: "):
        raise InputError("the two passwords differ")
    return password


def run(options: Namespace) -> int:
    if not options.users:
        raise InputError("name the file of users with --users FILE")
    accounts, name = Accounts(options.users), options.name
    if options.action == "list":
        shown = {name: (account, account.id) for name, account in accounts.all().items()}
    elif not name:
        raise InputError(f"name the user, as in: tellwhy users {options.action} NAME")
    elif options.action == "add":
        accounts.set(name, _password())
        shown = {name: (accounts.all()[name], "can log in")}
    else:
        account = accounts.remove(name)
        shown = {name: (account, f"removed; their conversations stay in the folder {account.id}")}
    for name, (account, words) in shown.items():
        if options.json:
            json_line({"user": name, "id": account.id})
        else:
            result(f"{name}: {words}")
    return 0
