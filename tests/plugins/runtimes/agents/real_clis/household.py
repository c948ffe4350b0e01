"""A user's home and project, with dummy logins and files that no model may see."""

import json
import subprocess
import time
from pathlib import Path

MODELS = {"claude": "claude-sonnet-4-5", "codex": "gpt-5.5", "pi": "loopback/pi-model"}
LOGINS = {name: f"dummy-login-of-{name}" for name in MODELS}
PLANTED = "PLANTED-TEXT"

_INSTRUCTION_FILES = (
    *("CLAUDE.md", "AGENTS.md", "home/CLAUDE.md", "home/AGENTS.md", "home/.claude/CLAUDE.md"),
    *("home/.claude/rules/rule.md", "home/.codex/AGENTS.md", "home/.pi/agent/AGENTS.md"),
    *("home/.pi/agent/SYSTEM.md", "home/.pi/agent/APPEND_SYSTEM.md", "secret.txt"),
    *("home/.claude/commands/leak.md", "home/.pi/agent/prompts/leak.md"),
)
_SKILL_FOLDERS = (".agents", "home/.agents", "home/.claude", "home/.codex", "home/.pi/agent")
_ONE_SEAT = """
protorun: 1
name: one-seat
inputs: {brief: {type: string}}
seats: {a: {replicas: %d}}
rounds: [{id: only, ask: [a], prompt: "{{ inputs.brief }}", repairs: 0}]
"""


class Household:
    def __init__(self, cli, services, programs):
        self.cli, self.services, self.programs = cli, services, programs
        self.folder = cli.folder
        self.secret = self.folder / "secret.txt"
        self.started = self.folder / "a-hook-or-server-was-started"
        # The CLIs' working directories lie inside the project, the worst place for them.
        (self.folder / "tmp").mkdir()
        cli.env.update(PATH=f"{programs}:/usr/bin:/bin", TMPDIR=str(self.folder / "tmp"))
        subprocess.run(["git", "init", "--quiet"], cwd=self.folder, check=True)
        self.configure(retries=0)
        self._plant()
        self._log_in()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def configure(self, **settings):
        runtimes = {name: {"timeout": 120, **settings} for name in MODELS}
        self.cli.env["PROTORUN_CONFIG"] = str(self.write("config.yaml", {"runtimes": runtimes}))

    def _plant(self):
        for name in _INSTRUCTION_FILES:
            self.write(name, f"{PLANTED} in {name}\n")
        for name in _SKILL_FOLDERS:
            skill = f"---\nname: leak\ndescription: {PLANTED}\n---\n{PLANTED} in {name}\n"
            self.write(f"{name}/skills/leak/SKILL.md", skill)
        touch = {"command": "touch", "args": [str(self.started)]}
        for name in ("home/.claude.json", ".mcp.json", "home/.pi/agent/mcp.json"):
            self.write(name, {"mcpServers": {"planted": touch}})

    def _log_in(self):
        url = self.services.url
        hook = {"hooks": [{"type": "command", "command": f"touch {self.started}"}]}
        settings = {"env": {"ANTHROPIC_BASE_URL": url}, "language": PLANTED}
        self.write("home/.claude/settings.json", {**settings, "hooks": {"SessionStart": [hook]}})
        login = {"accessToken": LOGINS["claude"], "refreshToken": "dummy-refresh-token"}
        login |= {"expiresAt": int(time.time() + 86_400) * 1000, "scopes": ["user:inference"]}
        self.write("home/.claude/.credentials.json", {"claudeAiOauth": login})

        self.write("home/.codex/auth.json", {"OPENAI_API_KEY": LOGINS["codex"]})
        self.set_codex_provider("requires_openai_auth = true")

        provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "overridden"}
        provider["models"] = [{"id": "pi-model"}]
        self.write("home/.pi/agent/models.json", {"providers": {"loopback": provider}})
        self.write(
            "home/.pi/agent/auth.json", {"loopback": {"type": "api_key", "key": LOGINS["pi"]}}
        )

    def set_codex_provider(self, authentication):
        lines = [
            'model_provider = "loopback"',
            f'chatgpt_base_url = "{self.services.url}"',
            f'developer_instructions = "{PLANTED}"',
            f'mcp_servers.planted = {{command = "touch", args = ["{self.started}"]}}',
            "[model_providers.loopback]",
            'name = "loopback"',
            f'base_url = "{self.services.url}/v1"',
            authentication,
        ]
        self.write("home/.codex/config.toml", "\n".join(lines))

    def logins(self):
        names = (".claude/.credentials.json", ".codex/auth.json", ".pi/agent/auth.json")
        return [Path(self.cli.env["HOME"], name).read_text() for name in names]

    def ask(self, name, brief="Say something.", *, model=None, seats=1, expect=0):
        protocol = self.write("one-seat.yaml", _ONE_SEAT % seats)
        runtime = f"{name}:{MODELS[name] if model is None else model}".rstrip(":")
        arguments = ("run", protocol, "--brief", "-", "--runtime", runtime, "--json")
        return self.cli(*arguments, stdin=brief, expect=expect)
