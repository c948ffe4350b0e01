"""Logins and failures with the real CLIs."""

import json
import time

import pytest

from plugins.runtimes.agents.real_clis.household import MODELS, PLANTED
from plugins.runtimes.agents.real_clis.services import answer, failure, token

each_cli = pytest.mark.parametrize("name", MODELS)


def test_codex_renews_an_expired_chatgpt_login_once_and_in_the_users_own_file(user, services):
    old = token("expired", -60)
    tokens = {"id_token": old, "access_token": old, "refresh_token": "first-refresh-token"}
    login = {"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z"}
    path = user.write(
        "home/.codex/auth.json", {**login, "tokens": {**tokens, "account_id": "account"}}
    )
    user.configure(
        retries=0, env={"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{services.url}/oauth/token"}
    )

    addresses = f'openai_base_url = "{services.url}/v1"\nchatgpt_base_url = "{services.url}"'
    user.write("home/.codex/config.toml", addresses)

    user.ask("codex", model="", seats=3)

    assert len(services.renewals) == 1
    assert json.loads(path.read_text())["tokens"]["refresh_token"] == "second-refresh-token"
    assert [call.headers["authorization"] for call in services.calls] == [
        f"Bearer {services.renewed}"
    ] * 3
    assert all(call.tools == [] and PLANTED not in call.text for call in services.calls)


def test_codex_keeps_a_providers_token_and_headers(user, services):
    user.set_codex_provider(
        'experimental_bearer_token = "dummy-token"\nhttp_headers = {X-Team = "blue"}'
    )
    user.ask("codex")
    [call] = services.calls
    assert (call.headers["authorization"], call.headers["x-team"]) == ("Bearer dummy-token", "blue")


def test_claude_keeps_a_key_helper_from_its_settings(user, services):
    (user.folder / "home/.claude/.credentials.json").unlink()
    settings = {
        "env": {"ANTHROPIC_BASE_URL": services.url},
        "apiKeyHelper": "echo dummy-helper-key",
    }
    user.write("home/.claude/settings.json", settings)
    user.ask("claude")
    assert "dummy-helper-key" in str(services.calls[0].headers)


def test_claude_gets_an_api_key_only_when_told_to(user, services):
    (user.folder / "home/.claude/.credentials.json").unlink()
    user.cli.env["ANTHROPIC_API_KEY"] = "dummy-key-in-the-shell"
    assert "pass_env" in user.ask("claude", expect=1).err
    assert services.calls == []
    user.configure(pass_env=["ANTHROPIC_API_KEY"])
    user.ask("claude")
    assert services.calls[0].headers["x-api-key"] == "dummy-key-in-the-shell"


@each_cli
def test_a_rejected_login_is_explained_and_not_retried(user, services, name):
    user.configure(retries=4)
    logins = user.logins()
    services.respond = lambda call: failure(401, "This login is not known.")
    told = user.ask(name, expect=1).err
    assert "To log in" in told and "tried" not in told
    assert user.logins() == logins


@each_cli
def test_a_server_error_is_retried_by_the_runner(user, services, name):
    user.configure(retries=1)
    services.respond = lambda call: failure(500, "The server is unwell.")
    assert "(tried 2 times)" in user.ask(name, expect=1).err
    assert len(services.calls) <= 6


def test_claude_hands_retry_after_to_the_runner(user, services):
    user.configure(retries=1)
    times = []

    def respond(call):
        times.append(time.monotonic())
        return (
            answer(call, "Now.")
            if times[1:]
            else failure(429, "Slow down.", **{"Retry-After": "3"})
        )

    services.respond = respond
    assert "rate_limit" in user.ask("claude").err
    assert times[1] - times[0] >= 3


@each_cli
def test_a_reply_cut_at_the_output_limit_is_not_accepted(user, services, name):
    services.respond = lambda call: answer(call, "The start of", whole=False)
    record = user.ask(name, expect=1).json
    assert record["turns"] == []
    assert [call["finish"] for call in record["calls"]] == ["truncated"]


@pytest.mark.parametrize("name", ["claude", "pi"])
def test_an_overlong_prompt_is_an_error_and_is_never_summarised(user, services, name):
    services.respond = lambda call: failure(
        400, "prompt is too long: 300000 tokens > 200000 maximum"
    )
    assert "too long" in user.ask(name, "The whole brief.", expect=1).err
    assert len(services.calls) == 1
