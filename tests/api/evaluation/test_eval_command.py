import csv
import re

from support.command_line import REPOSITORY

EXAMPLE = REPOSITORY / "examples/evaluation/questions.csv"
PRICES = "runtimes: {openai: {prices: {default: {input: 1000, output: 0}}}}"


def test_tables_page_and_json_agree_and_a_second_call_pays_nothing(cli, server):
    with EXAMPLE.open() as file:
        rows = list(csv.DictReader(file))[:3]
    (cli.folder / "<i>.csv").write_text("".join(EXAMPLE.read_text().splitlines(True)[:4]))
    (cli.folder / "config.yaml").write_text(PRICES)

    def respond(request):
        row = next(row for row in rows if row["brief"] in request.text)
        wrong = next(one for one in row["options"].split(",") if one != row["expected"])
        return {"reasoning": "So.", "answer": wrong if request.model == "weak" else row["expected"]}

    server.respond = respond
    words = "--config config.yaml eval single-answer du-debate <i>.csv --batch-id b --runtime openai:weak --runtime agent=openai:<script>"
    shown = cli.use(server)(*words.split()).out
    assert re.search(r"du-debate +100.0% \[44, 100\] +\+100.0 ", shown)
    assert "The methods used different models" in shown
    assert len(server.requests) == 3 * (1 + 6 + 6)

    page = (cli.folder / "eval-b.html").read_text()
    assert "100.0% [44, 100], cost 0.6" in page and "Cost per row" in page
    assert "&lt;script&gt;" in page and not re.search("<script|<i>|src=|href=", page)

    figures = cli(*words.split(), "--json").json
    found = [(one["kind"], one["accuracy"]["value"]) for one in figures["methods"]]
    assert found == [("single", 0), ("protocol", 1), ("vote", 0)]
    assert len(server.requests) == 39


def test_mistakes_are_refused_before_any_call(cli, server, stage):
    (cli.folder / "bare.csv").write_text("brief,Expected answer\nWhy?,So.\n")
    chat = stage.write("seats: {a: {}}\nrounds: [{id: chat, ask: a, prompt: Hello}]")
    for arguments, message in [
        (("du-debate", "bare.csv"), "column `expected`"),
        ((chat, EXAMPLE), "no answer that can be marked"),
        (("du-debate", EXAMPLE, "--runtime", "agnet=openai:m"), "Did you mean `agent`?"),
        (("du-debate", EXAMPLE, "-o", "missing/page.html"), "Cannot write"),
    ]:
        assert message in cli.use(server)("eval", *arguments, "--runtime", "openai:m", expect=2).err
    assert not server.requests


def test_with_no_row_scored_there_are_no_figures(cli, server):
    words = ("eval", "du-debate", EXAMPLE, "--runtime", "openai:m", "--max-calls", "2", "--json")
    figures = cli.use(server)(*words, expect=1).json
    assert (figures["scored"], figures["methods"], len(server.requests)) == (0, [], 2)
    assert not list(cli.folder.glob("*.html"))
