import gc
import io
import re
import shutil
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event

import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from langchain_core.language_models import FakeListChatModel

from assistant import Answer, Assistant
from assistant.cli import main
from assistant.folders import staged, write_folder
from assistant.keeping import accounts, kept
from assistant.keeping.accounts import Accounts
from assistant.keeping.messages import respond
from assistant.keeping.shelf import Shelf, new_id
from assistant.llm.access import BusyError, LanguageModel
from assistant.page.allowance import Limits
from assistant.page.server import serving
from index import Embedder
from tests.tables import loans
from xai_engine.errors import InputError
from xai_engine.netlists.fitting import fit
from xai_engine.netlists.synthetic.folders import synthetic_designs

PASSWORD = "her password"
SHOWN = {"conversation", "complete", "seconds"}


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(accounts, "ROUNDS", 4)
        users = Accounts(tmp_path_factory.mktemp("users") / "users.json")
        for name in ("ada", "bob"):
            users.set(name, PASSWORD)
        yield users


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "kept"


@pytest.fixture(scope="module")
def address(assistant, users, store):
    with serving(assistant, users=users.path, conversations=store) as address:
        yield address


class User:
    """Has the documented client, and plain HTTP with the same login."""

    def __init__(self, address, name):
        self.client = Client(address, auth=(name, PASSWORD), verbose=False, ssl_verify=False)
        self.http = httpx.Client(base_url=address, cookies=self.client.cookies, verify=False)

    def call(self, endpoint, *values):
        return self.client.predict(*values, api_name=f"/{endpoint}")

    def ask(self, question="", file=None, talk=""):
        return self.call("ask", question, [handle_file(file)] if file else [], talk)

    def upload(self, content, name="secret.png"):
        return self.http.post("gradio_api/upload", files={"files": (name, content)})

    def join(self, *data, session="same"):
        (ask,) = (d for d in self.client.config["dependencies"] if d["api_name"] == "ask")
        message = {"fn_index": ask["id"], "data": data, "session_hash": session}
        return self.http.post("gradio_api/queue/join", json=message)

    def events(self, session="same"):
        return self.http.get("gradio_api/queue/data", params={"session_hash": session}).text


@pytest.fixture(scope="module")
def ada(address):
    return User(address, "ada")


@pytest.fixture(scope="module")
def bob(address):
    return User(address, "bob")


@pytest.fixture
def say(tmp_path):
    """One turn of one kept conversation, on a given shelf."""

    def say(shelf, text, file=None):
        files = [Path(shutil.copy(file, tmp_path))] if file else []
        with shelf.taken("ada", say.id) as conversation:
            *_, answer = respond(conversation, text, files)
        return answer

    say.id = new_id()
    return say


def stored(kb, sql):
    with closing(sqlite3.connect(kb.path)) as database:
        return database.execute(sql).fetchall()


def log_in(address, name, password=PASSWORD, **headers):
    form = {"username": name, "password": password}
    return httpx.post(f"{address}login", data=form, headers=headers, verify=False)


def test_the_example_in_the_manual_runs(address, picture_of, tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[1] / "docs/serving.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    shutil.copy(picture_of("4"), tmp_path / "four.png")
    monkeypatch.chdir(tmp_path)
    exec(example.replace("http://127.0.0.1:7860/", address), {})
    *_, nine, seven, titles, turns = capsys.readouterr().out.splitlines()
    assert "9" in nine
    assert "7" in seven
    assert "four.png · why not a 9?" in titles
    assert turns == "3"


def test_the_api_gives_what_the_command_gives(ada, chat, picture_of):
    reply, fields = ada.ask("why not a 9?", picture_of("4")), chat.ask("why not a 9?").as_dict()
    assert reply["complete"]
    assert {key: reply[key] for key in reply.keys() - SHOWN} == {
        key: fields[key] for key in fields.keys() - SHOWN
    }


def test_another_address_is_refused_without_a_login(assistant, capsys):
    assert main(["chat", "nowhere", "--host", "0.0.0.0"]) == 1
    assert "needs a login" in capsys.readouterr().err
    with pytest.raises(InputError, match="needs a login"), serving(assistant, host="0.0.0.0"):
        pass


def test_users_are_kept_privately_and_a_change_ends_their_login(
    address, users, monkeypatch, capsys
):
    def command(*words, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
        return main(["users", *words, "--users", str(users.path)])

    assert command("add", "eve", typed="short") == 1
    assert command("add", "eve", typed=PASSWORD) == command("list") == 0
    assert "ada" in capsys.readouterr().out
    assert stat.S_IMODE(users.path.stat().st_mode) == 0o600
    assert PASSWORD not in users.path.read_text()
    eve = User(address, "eve")
    eve.ask("hello")
    assert command("add", "eve", typed=PASSWORD) == 0
    assert eve.http.get("config").status_code == 401
    eve = User(address, "eve")
    assert len(eve.call("conversations")) == 1
    assert command("remove", "eve") == 0
    assert eve.http.get("config").status_code == 401
    assert command("add", "eve", typed=PASSWORD) == 0
    eve = User(address, "eve")
    assert eve.call("conversations") == []
    eve.http.post("logout")
    assert httpx.get(f"{address}config", cookies=eve.client.cookies).status_code == 401


def test_without_a_login_there_is_only_the_form(address):
    with httpx.Client(base_url=address, verify=False) as stranger:
        assert 'type="password"' in stranger.get("").text
        for route in ("config", "gradio_api/info", "gradio_api/queue/data", "download/a/b"):
            assert stranger.get(route).status_code == 401
        for route in ("gradio_api/upload", "gradio_api/queue/join", "gradio_api/cancel"):
            assert stranger.post(route).status_code == 401


def test_guessing_is_cut_off_even_with_the_right_password(address, users):
    users.set("cy", PASSWORD)
    assert [log_in(address, "cy", "wrong").status_code for _ in range(11)] == [401] * 10 + [429]
    assert log_in(address, "cy").status_code == 429


def test_a_login_works_behind_a_proxy_but_not_from_another_site(address):
    proxied = {"Host": "why.example", "X-Forwarded-Proto": "https"}
    cookie = log_in(address, "ada", Origin="https://why.example", **proxied).headers["set-cookie"]
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    config = httpx.get(f"{address}config", headers=proxied | {"Cookie": cookie.split(";")[0]})
    assert config.json()["root"] == "https://why.example"
    assert log_in(address, "ada", Origin="https://other.example", **proxied).status_code == 403


def test_a_conversation_is_its_owners_alone(ada, bob, picture_of):
    talk = ada.ask("why?", picture_of("4"))["conversation"]
    assert "why" in ada.http.get(f"download/{talk}/report.html").text
    assert bob.http.get(f"download/{talk}/report.html").status_code == 404
    assert talk not in str(bob.call("conversations"))
    for call in (("reopen", talk), ("delete", talk), ("ask", "why?", [], talk), ("reopen", "..")):
        with pytest.raises(AppError, match="no such conversation"):
            bob.call(*call)
    assert len(ada.call("reopen", talk)["turns"]) == 2


def test_no_file_route_gives_anothers_file_or_the_models(ada, bob, assistant, store, picture_of):
    ada.ask("why?", picture_of("4"))
    (attached,), (own,) = ada.upload(b"ada's").json(), bob.upload(b"bob's").json()
    assert ada.http.get(f"gradio_api/file={attached}").content == b"ada's"
    roundabout = f"{own}/../../../{'/'.join(Path(attached).parts[-3:])}"
    others = [attached, roundabout, assistant.kb.path, *store.rglob("*.*")]
    for path in map(str, others):
        for route in ("file=", "file/"):
            assert bob.http.get(f"gradio_api/{route}{path.replace('..', '%2E%2E')}").is_client_error
        file = {"path": path, "meta": {"_type": "gradio.FileData"}}
        assert bob.join("what is this?", [file], "").status_code == 403


def test_a_file_is_never_fetched_from_an_address(bob, address):
    file = {"path": f"{address}favicon.ico", "meta": {"_type": "gradio.FileData"}}
    assert bob.join("", [file], "").status_code == 403


def test_a_session_hash_leads_to_no_other_users_events(ada, bob):
    event = ada.join("hello from ada", [], "").json()["event_id"]
    assert bob.join("hello from bob", [], "").is_success
    assert set(re.findall(r"hello from (\w+)", bob.events())) == {"bob"}
    for route in (f"call/ask/{event}", "deep_link?session_hash=same", "heartbeat/same", "runs"):
        assert bob.http.get(f"gradio_api/{route}").status_code == 404
    for route in ("cancel", "call/ask", "run/ask", "component_server", f"stream/{event}/close"):
        assert bob.http.post(f"gradio_api/{route}", json={}).status_code == 404
    assert "hello from ada" in ada.events()


def test_deleting_takes_files_samples_and_corrections(
    ada, bob, assistant, store, picture_of, tmp_path
):
    picture = shutil.copy(picture_of("7"), tmp_path / "shared-name.png")
    talk = ada.ask("no, that's a 1", picture)["conversation"]
    other = bob.ask("no, that's a 2", picture)["conversation"]
    bob.ask("what is this?", picture)
    sql = "SELECT label FROM corrections JOIN samples ON id = sample WHERE name LIKE 'shared%'"
    assert stored(assistant.kb, sql) == [("1",), ("2",)]
    for path in store.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
    ada.call("delete", talk)
    assert stored(assistant.kb, sql) == [("2",)]
    assert len(stored(assistant.kb, "SELECT * FROM samples WHERE name LIKE 'shared%'")) == 2
    assert list(store.rglob(f"{talk}*")) == []
    assert "7" in bob.ask("what is this?", talk=other)["answer"]


def test_a_bad_file_is_named_and_not_kept(ada, store, picture_of, tmp_path):
    talk = ada.ask("", picture_of("4"))["conversation"]
    (bad := tmp_path / "bad.png").write_text("text")
    with pytest.raises(AppError, match=r"^bad\.png: [^/]*$"):
        ada.ask("what is this?", bad, talk)
    assert list(store.rglob("bad.png")) == []
    assert "a 4" in ada.ask("what is this?", talk=talk)["answer"]


def test_a_long_job_holds_up_nobody_else(ada, bob, assistant, picture_of, monkeypatch):
    def slowly(path, *rest):
        started.append(path)
        release.wait(60)
        return read(path, *rest)

    read, release, started = assistant.talk.open, Event(), []
    monkeypatch.setattr(assistant.talk, "open", slowly)
    with ThreadPoolExecutor(8) as pool:
        slow = [pool.submit(ada.ask, "", picture_of("4")) for _ in range(8)]
        while len(started) < 8 and not any(job.done() for job in slow):
            time.sleep(0.05)
        assert "accuracy" in bob.ask("how accurate are you?")["answer"]
        with pytest.raises(AppError, match="8 requests running"):
            ada.ask("hello")
        assert not any(job.done() for job in slow)
        release.set()
    assert all("a 4" in job.result()["answer"] for job in slow)


def test_a_table_trains_a_model_that_only_its_owner_has(ada, bob, store, picture_of, tmp_path):
    loans(200).to_csv(table := tmp_path / "loans.csv", index=False)
    offer = ada.ask("why?", table)
    talk = offer["conversation"]
    assert offer["next_questions"][0] == "outcome"
    assert "pick one of its columns" in ada.ask("who wrote Hamlet?", talk=talk)["notices"][0]
    trained = ada.ask("predict the Outcome column", talk=talk)
    assert "trained a model on loans.csv to predict “outcome”" in trained["answer"]
    assert "applicant" in " ".join(trained["notices"])
    export = f"download/{talk}/predictions.csv"
    assert len(ada.http.get(export).text.splitlines()) == 201
    assert bob.http.get(export).status_code == 404
    (weights,) = store.rglob("weights.safetensors")
    assert bob.http.get(f"gradio_api/file={weights}").status_code == 404
    assert "granted" not in bob.ask("what were you trained on?")["answer"]
    assert "a 4" in ada.ask("", picture_of("4"), talk)["answer"]
    loans(3, seed=1).drop(columns="outcome").to_csv(table, index=False)
    assert "3 rows" in ada.ask("", table, talk)["answer"]
    ada.call("delete", talk)
    assert list(store.rglob("*.csv")) == list(store.rglob("*.safetensors")) == []


def test_a_netlist_turns_to_the_demo_and_a_picture_turns_back(assistant, picture_of, say, tmp_path):
    shelf = Shelf(assistant, tmp_path / "kept")
    shelf.models.netlist_demo = tmp_path / "demo"
    with staged(shelf.models.netlist_demo) as fresh:
        write_folder(fit(list(synthetic_designs(2, 2, 200)), "test", practice=False), fresh)
    (netlist := tmp_path / "given" / "and.v").parent.mkdir()
    netlist.write_text("module m(a, b, y); input a, b; output y; and U1 (y, a, b); endmodule")
    answer = say(shelf, "", netlist)
    assert "and.v" in answer.text
    assert "It is a demo" in answer.notices[0]
    say(shelf, "no, U1 is a trojan")
    demo = shelf.models.named("demo-netlists", tmp_path).assistant
    assert demo.llm is assistant.llm
    assert len(demo.kb.corrections()) == 1
    assert "a 4" in say(shelf, "what is this?", picture_of("4")).text
    shelf.delete("ada", say.id)
    assert demo.kb.corrections() == []


def test_limits_are_named_and_are_each_users_own(assistant, users, tmp_path):
    limits = Limits(a_minute=5, file_bytes=10**6, user_bytes=2 * 10**6)
    with serving(assistant, users=users.path, conversations=tmp_path, limits=limits) as address:
        ada, bob = User(address, "ada"), User(address, "bob")
        refusals = [ada.upload(bytes(size * 10**5)) for size in (30, 9, 9, 9)]
        assert [reply.status_code for reply in refusals] == [413, 200, 200, 413]
        assert "Up to 1 MB" in refusals[0].text
        assert "more than 2 MB" in refusals[-1].text
        ada.ask("hello")
        with pytest.raises(AppError, match="more than 5 requests"):
            ada.ask("hello")
        assert bob.upload(bytes(9 * 10**5)).is_success
        assert bob.ask("hello")["complete"]


def test_every_turn_survives_a_restart_and_another_process(assistant, picture_of, say, tmp_path):
    """Each answer is the one that a conversation that never stopped gives."""
    chat, shelves = assistant.conversation(), [Shelf(assistant, tmp_path) for _ in range(2)]
    turns = [("why?", "7"), ("why not a 9?", "4"), "and a 7?", "shorter", "more detail"]
    turns += ["tell me more", "why the first picture?", "how sure are you?", "in plain words"]
    for number, turn in enumerate(turns):
        text, file = (turn, None) if isinstance(turn, str) else (turn[0], picture_of(turn[1]))
        if file:
            chat.open(file)
        assert say(shelves[number % 2], text, file).text == chat.ask(text).text
    owned = f"SELECT * FROM owners WHERE owner = 'ada/{say.id}'"
    assert len(stored(assistant.kb, owned)) == 2


def test_a_conversation_outlives_retraining_and_can_still_be_deleted(
    folder, model, picture_of, say, tmp_path
):
    shelf = Shelf(Assistant.load(folder, None), tmp_path / "kept")
    say(shelf, "no, that's a 9", picture_of("4"))
    with staged(folder) as fresh:
        write_folder(replace(model, k=5), fresh)
    retrained = Assistant.load(folder, None)
    answer = say(shelf := Shelf(retrained, tmp_path / "kept"), "what is this?")
    assert "a 4" in answer.text
    assert "model has changed" in answer.notices[0]
    assert say(shelf, "why?").notices == []
    assert len(retrained.kb.corrections()) == 1
    shelf.delete("ada", say.id)
    assert stored(retrained.kb, "SELECT * FROM samples") == []


def test_past_the_most_files_the_count_starts_again(
    assistant, picture_of, say, tmp_path, monkeypatch
):
    monkeypatch.setattr(kept, "MOST_SOURCES", 2)
    shelf = Shelf(assistant, tmp_path / "kept")
    notices = [say(shelf, "", picture_of(digit)).notices for digit in "470"]
    assert notices[:2] == [[], []]
    assert "as the first" in notices[2][0]
    assert "a 0" in say(shelf, "what is the first picture?").text


def test_old_turns_leave_memory_but_not_the_report(chat):
    for number in range(70):
        chat.ask("?" * (number + 1))
    gc.collect()
    alive = [one for one in gc.get_objects() if type(one) is Answer and one.question == "???"]
    assert alive == []
    report = chat.report()
    assert report.count("<h3>") == 70
    assert report.index("Read as") < report.index("<h3>")


def test_a_busy_language_model_holds_up_no_first_sentence(assistant, picture_of, monkeypatch):
    def slowly(model, prompt, message, options):
        asked.append(prompt)
        release.wait(60)
        return dict.fromkeys(options, 0.0)

    asked, release = [], Event()
    monkeypatch.setattr("assistant.llm.access._choose", slowly)
    shared = Assistant(assistant.kb, LanguageModel(FakeListChatModel(responses=[""])))
    shared.llm.wait()
    (chat := shared.conversation()).open(picture_of("4"))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(shared.llm.choose, "understand", "another's question", ["why"])
        while not asked:
            time.sleep(0.01)
        with pytest.raises(BusyError):
            shared.llm.choose("understand", "mine", ["why"])
        assert next(chat.stream("hmm and the other thing, the loop, or rather the rest")).text
        assert asked == ["understand"]
        release.set()


@pytest.mark.parametrize("name", ["intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"])
def test_a_message_gets_the_vector_that_sentence_transformers_gives(name):
    texts = ["why not a nine?", "", "  Héllo 你好 [SEP]", "very " * 600]
    embedder = Embedder(name)
    np.testing.assert_allclose(embedder.embed(texts), embedder.embed_many(texts), atol=1e-5)
